import type { Box } from "@rrnn/align-rotate";
import type { Match } from "@rrnn/filter-match";
import { type Claim, decide, type MatchOptions } from "@rrnn/filter-match/internal";
import type { Engine } from "../engine";
import { type Appearance, appearanceOf, Cast, idOf } from "./cast";
import { followVideo, type VideoOptions, type VideoSummary } from "./follow";
import type { Frames } from "./frames";
import { createNamer, type Known } from "./naming";
import type { TimedBox } from "./sightings";

export interface IdentifyVideoOptions extends VideoOptions, MatchOptions {
  /** Keeps each track's box through the frames, as annotating needs. */
  sightings?: boolean;
}

/** One face's unbroken stay in a video, with its name. */
export interface Track extends Match {
  /**
   * The same for the tracks of one person in this video, named or not. It counts from 1, in order of appearance. Each
   * track is matched against the last 500 people seen, so about 1% of newcomers may take an earlier id, and in doubt a
   * track gets a new one. Tracks with one name share an id. Tracks with different names never do, nor do faces that are
   * in view at once, even a person and their reflection. An id passes no name from track to track.
   */
  person: number;
  /** In seconds: the first frame with the face, and the first without it. */
  start: number;
  end: number;
  /** Where the face was in one of the track's best frames. */
  box: Box;
  sightings?: TimedBox[];
}

/** Who appears in a video, and when. */
export interface Timeline extends VideoSummary {
  /** By their start. */
  tracks: Track[];
}

interface Entry extends Claim {
  place: Omit<Track, keyof Match | "person">;
  appearance: Appearance;
  /** In how many frames the networks found the face. */
  finds: number;
}

/** Someone with no name who is found in fewer frames of the whole video is most often no face. */
const FEWEST_FINDS = 2;
/** Tracks are in view at once if they overlap by more than a dissolve's doubt, in seconds. */
const AT_ONCE = 0.25;

function atOnce({ place: a }: Entry, { place: b }: Entry): boolean {
  const [earlier, later] = a.start <= b.start ? [a, b] : [b, a];
  return earlier.end - later.start > AT_ONCE;
}

/** For each appearance, a number that is the same for one person's. */
function peopleOf(appearances: readonly Appearance[], cast: Cast): number[] {
  const order = [...appearances.keys()].sort((a, b) => appearances[a].end - appearances[b].end);
  const people = new Map(order.map((at) => [at, cast.add(appearances[at], () => at)]));
  return [...people].sort(([a], [b]) => a - b).map(([, person]) => idOf(person));
}

export async function identifyFrames<Input>(
  engine: Engine<Input>,
  known: Known,
  frames: Frames,
  options: IdentifyVideoOptions,
): Promise<Timeline> {
  const { rule, claimOf } = await createNamer(engine.model, known, options);
  const { calibration } = rule;
  const entries: Entry[] = [];
  const video = await followVideo(engine, frames, { ...options, calibration }, async (trail) => {
    const { start, end, evidence, sightings, finds } = trail;
    const place = { start, end, box: evidence.best[0].box, ...(options.sightings && { sightings }) };
    entries.push({ ...(await claimOf(trail)), place, appearance: appearanceOf(trail), finds });
  });
  entries.sort(({ place: a }, { place: b }) => a.start - b.start || a.box.x - b.box.x);
  const matches = decide(rule, entries, atOnce);
  const appearances = entries.map(({ appearance }, at) => ({ ...appearance, name: matches[at].name }));
  const people = peopleOf(appearances, new Cast(calibration));

  const finds = new Map<number, number>();
  for (const [at, person] of people.entries()) finds.set(person, (finds.get(person) ?? 0) + entries[at].finds);
  const numbers = new Map<number, number>();
  const tracks = people.flatMap((person, at): Track[] => {
    // In a very short video, a glimpse is all that there can be.
    if (matches[at].name === null && (finds.get(person) ?? 0) < Math.min(FEWEST_FINDS, video.frames)) return [];
    const number = numbers.get(person) ?? numbers.size + 1;
    numbers.set(person, number);
    return [{ ...matches[at], person: number, ...entries[at].place }];
  });
  return { tracks, ...video };
}
