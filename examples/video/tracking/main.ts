// How well tracks cover the faces of hard scenes, and how well ids follow people.
//
//   npx tsx examples/video/tracking/main.ts FOLDER [--group choose]

import { join } from "node:path";
import { parseArgs } from "node:util";
import { createGallery, createRecognizer, type LiveResult, readVideo, type Track } from "@rrnn/node";
import { clipOf } from "../../../test/support/video";
import { exitWithUsage, requireData } from "../../support/data";
import { mixupsOf } from "./children";
import { FRAME_RATE } from "./render";
import { GROUPS, type Group, scenesOf } from "./scenes";
import { NO_ID, type Score, scoreOf } from "./score";
import { truthOf, videoOf } from "./truth";

const CHILDREN = 200;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { group: { type: "string", default: "report" } },
});
const USAGE = "examples/video/tracking/main.ts DATA [--group choose|report]";
const data = requireData(USAGE, positionals[0], ["ytc", "pointing04", "no-face", "fairface"]);
if (!(values.group in GROUPS)) exitWithUsage(USAGE);
const group = values.group as Group;

function rowOf({ faces, unspanned, unheld, empty, ...counts }: Score): object {
  const share = (count: number): string => `${((100 * count) / faces).toFixed(1)}%`;
  return { faces, unspanned: share(unspanned), unheld: share(unheld), empty: share(empty), ...counts };
}

function sumOf(scores: Score[]): Score {
  const sum = { ...scores[0] };
  for (const key of Object.keys(sum) as (keyof Score)[]) sum[key] = scores.reduce((all, one) => all + one[key], 0);
  return sum;
}

/** What `watch` said of each frame, as tracks. One also ends where its face is not in view, or its id or name changes. */
async function tracksOf(results: AsyncIterable<LiveResult>): Promise<Track[]> {
  const tracks: Track[] = [];
  let open = new Map<string, Track>();
  for await (const { time, faces } of results) {
    const before = open;
    open = new Map();
    for (const face of faces) {
      const key = JSON.stringify([face.track, face.person, face.name]);
      const track = before.get(key) ?? { ...face, person: face.person ?? NO_ID, start: time, end: time, sightings: [] };
      if (!before.has(key)) tracks.push(track);
      track.end = time + 0.5 / FRAME_RATE;
      track.sightings?.push({ time, box: face.box });
      open.set(key, track);
    }
  }
  return tracks;
}

const recognizer = await createRecognizer();
try {
  // Two of each group are known, from one frame each. The others are strangers.
  const gallery = createGallery();
  for (const name of GROUPS[group].filmed.slice(0, 2)) {
    for await (const { image } of readVideo(clipOf(join(data, "ytc"), name))) {
      await recognizer.enroll(gallery, name, [image]);
      break;
    }
  }
  const timeline = async (video: string, rate?: number): Promise<Track[]> =>
    (await recognizer.identifyVideo(gallery, video, { rate, sightings: true })).tracks;
  const ways: Record<string, (video: string) => Promise<Track[]>> = {
    identifyVideo: timeline,
    "identifyVideo with rate: Infinity": (video) => timeline(video, Infinity),
    watch: (video) => tracksOf(recognizer.watch(gallery, video)),
  };
  for (const [way, track] of Object.entries(ways)) {
    const scores: Record<string, Score> = {};
    for (const scene of scenesOf(data, group)) {
      scores[scene.name] = scoreOf(await truthOf(recognizer, scene), await track(await videoOf(scene)));
    }
    scores.all = sumOf(Object.values(scores));
    console.log(way);
    console.table(Object.fromEntries(Object.entries(scores).map(([name, score]) => [name, rowOf(score)])));
  }
  console.log("One child after another");
  console.table(await mixupsOf(recognizer, data, group === "choose" ? "settings" : "reported", CHILDREN));
} finally {
  await recognizer.close();
}
