// The commands for photos and galleries.

import { copyFile, mkdir } from "node:fs/promises";
import { join } from "node:path";
import { RRNN_BIN } from "../../test/support/cli";
import { demoPhotos } from "../../test/support/data";
import {
  besideEmbedding,
  cliRow,
  FOLDER,
  HUMAN,
  human,
  humanRate,
  layOut,
  middle,
  portraits,
  rrnn,
  warmUp,
} from "../cli/commands";
import { enlarge } from "../photos/large";
import { sampleOf } from "../photos/one-at-a-time";
import { type Bench, type Figure, type Row, rate, type Suite } from "../support/suite";

const ENROLLED = 1500;
const PHONE_PHOTOS = 24;

/** The three take turns, so that a slow spell of the machine hits them all. */
async function compareCold(bench: Bench): Promise<Row[]> {
  const [first, second] = sampleOf("lfw", 2);
  const times: Record<"new" | "usual" | "peer", Figure[]> = { new: [], usual: [], peer: [] };
  for (let run = 0; run < 5; run++) {
    const env = { RRNN_CACHE: join(bench.scratch, `cache-${run}`) };
    for (const start of ["new", "usual"] as const) {
      times[start].push((await bench.command(process.execPath, [RRNN_BIN, "verify", first, second], env))("wallMs"));
    }
    times.peer.push((await human(bench, first))("wallMs"));
  }
  const row = (feature: string, ours: Figure[]): Row =>
    cliRow(feature, "2 portraits", "ms", middle(ours), `${HUMAN}, 1 portrait`, middle(times.peer));
  return [row("`verify`, from a cold start", times.usual), row("`verify`, the first run after installing", times.new)];
}

/** Ours runs before and after Human's one long run, so that a drift of the machine's speed hits both. */
async function compareEmbedding(bench: Bench, folder: string, count: number, size: string): Promise<Row> {
  const before = rate(count, await rrnn(bench, "embed", folder));
  const theirs = count === FOLDER ? await humanRate(bench) : rate(count, await human(bench, folder));
  const after = rate(count, await rrnn(bench, "embed", folder));
  return cliRow("`embed`", size, "photos/s", middle([before, after]), HUMAN, theirs);
}

async function layOutPhonePhotos(bench: Bench): Promise<string> {
  const folder = join(bench.scratch, "phone");
  const fileOf = (at: number): string => join(folder, `${at}.jpg`);
  await mkdir(folder);
  for (let at = 0; at < PHONE_PHOTOS; at++) {
    if (at < demoPhotos.length) await enlarge(demoPhotos[at], 4032, 3024, fileOf(at));
    else await copyFile(fileOf(at % demoPhotos.length), fileOf(at));
  }
  return folder;
}

async function* compareJobs(bench: Bench): AsyncGenerator<Row> {
  const inScratch = (name: string): string => join(bench.scratch, name);
  const gallery = ["--gallery", inScratch("people.db")];
  const enrolled = await rrnn(bench, "enroll", await layOut(bench, ENROLLED), ...gallery);
  if (enrolled("lines") !== ENROLLED) throw new Error("Enrolment stopped before the last photo.");
  const enrolling = rate(ENROLLED, enrolled);
  yield besideEmbedding(bench, "`enroll`", portraits(ENROLLED), enrolling);

  const count = FOLDER / 2;
  const people = await layOut(bench, count);
  for (const [feature, args] of [
    ["`identify`", ["identify", people, ...gallery]],
    ["`identify --annotate`", ["identify", people, ...gallery, "--annotate", inScratch("annotated")]],
    ["`cluster`", ["cluster", people]],
  ] as const) {
    yield besideEmbedding(bench, feature, portraits(count), rate(count, await rrnn(bench, ...args)));
  }
  for (const [command, file] of [
    ["export", gallery],
    ["import", ["--gallery", inScratch("copy.db")]],
  ] as const) {
    const ours = rate(ENROLLED, await rrnn(bench, "gallery", command, inScratch("people.jsonl"), ...file));
    const size = `the faces of ${portraits(ENROLLED)}`;
    yield cliRow(`\`gallery ${command}\``, size, "photos/s", ours, "Enrolling them again", enrolling);
  }
}

export const suite: Suite = {
  contenders: {},
  async *rows(bench) {
    yield* await compareCold(bench);
    await warmUp(bench, demoPhotos[0]);
    for (const count of [20, FOLDER])
      yield compareEmbedding(bench, await layOut(bench, count), count, portraits(count));
    const size = `${PHONE_PHOTOS} group photos of 12 megapixels`;
    yield compareEmbedding(bench, await layOutPhonePhotos(bench), PHONE_PHOTOS, size);
    yield* compareJobs(bench);
  },
};
