// How often default settings name a stranger, and how well they cluster, on people whom nothing was learned from.
//
//   npx tsx examples/filter-match/strangers.ts <folder with the research data> [--backend wasm|onnx|cuda]

import { join } from "node:path";
import {
  foldsByPerson,
  groupByPerson,
  readCfp,
  readLfw,
  readLondon,
  type Sample,
  samplesOf,
  withoutPeople,
} from "@rrnn/datasets";
import type { Spread } from "@rrnn/datasets/internal";
import {
  applyHead,
  evaluateClustering,
  evaluateStrangers,
  extractionsOf,
  type HeldOut,
  percent,
  type StrangerOptions,
} from "@rrnn/experiments/internal";
import { studyEverything } from "../../scripts/research/faces";
import { fitModels, withoutTested } from "../../scripts/research/model";
import { readCelebrities } from "../../scripts/research/sets";
import { setUp } from "../support/setup";

const { data, backend } = await setUp();
const [lfw, cfp, london] = await Promise.all([
  readLfw(join(data, "lfw")),
  readCfp(join(data, "cfp")),
  readLondon(join(data, "london")),
]);
const everyone = await studyEverything(data, (await readCelebrities(data)).photos);
const features = extractionsOf({
  faces: everyone.filter(({ set }) => ["lfw", "cfp", "london"].includes(set)),
  failures: [],
});

/** The default model, and the same without its correction, fitted on everyone but `tested`. */
async function holdOut(tested: readonly Sample[]): Promise<HeldOut[]> {
  const { corrected, uncorrected } = await fitModels(backend, withoutTested(everyone, tested));
  const people = new Set(tested.map(({ person }) => person));
  return Promise.all(
    [corrected, uncorrected].map(async ({ head, calibration }) => ({
      model: { id: "held-out", dimensions: head.dimensions, calibration },
      embeddings: await applyHead(head, features),
      tested: people,
    })),
  );
}

/** The mean, and its 95% interval over the draws. They reuse the same people, so other people will differ by more. */
const interval = ({ mean, deviation, count }: Spread): string =>
  `${percent(mean)} ± ${((100 * 2.09 * deviation) / Math.sqrt(count)).toFixed(2)}`;

const rows: Record<string, string | number>[] = [];
async function measure(
  set: string,
  photos: readonly Sample[],
  splits: HeldOut[],
  options: StrangerOptions,
): Promise<void> {
  const result = await evaluateStrangers(photos, splits, options);
  rows.push({
    set,
    enrolled: result.enrolled,
    "photos each": result.photosEach,
    "strangers named": interval(result.strangersNamed),
    "named rightly": interval(result.namedRightly),
    "named wrongly": percent(result.namedWrongly.mean),
    "rightly at 1%": interval(result.rightAtOnePercent),
  });
}

// Each half of LFW's people in turn is learned from, and the other half gives the probes and the strangers.
const halves: HeldOut[][] = [];
for (const { test } of foldsByPerson(lfw.photos, { folds: 2 })) halves.push(await holdOut(test));
const [corrected, uncorrected] = [0, 1].map((stage) => halves.map((half) => half[stage]));
for (const enrolled of [10, 100, 1000]) await measure("LFW", lfw.photos, corrected, { enrolled });
await measure("LFW, uncorrected", lfw.photos, uncorrected, { enrolled: 1000 });

// Settings were chosen on LFW folds 1-2, CFP splits 01-03 and every other person of London. These are the rest, and
// nobody in their galleries was learned from either.
const lfwSetAside = samplesOf(lfw.protocol.folds.slice(0, 2));
const lfwRest = withoutPeople(lfw.photos, lfwSetAside);
const cfpRest = withoutPeople(cfp.photos, samplesOf(cfp.frontalProfile.folds.slice(0, 3)));
const londonRest = [...groupByPerson(london).values()].filter((_, at) => at % 2 === 1).flat();

const [restLfw] = await holdOut(lfwRest);
for (const enrolled of [10, 100, 800]) await measure("LFW folds 3-5", lfwRest, [restLfw], { enrolled });
await measure("LFW folds 3-5", lfwRest, [restLfw], { enrolled: 100, photosEach: 10 });

const [rest] = await holdOut([...cfpRest, ...londonRest]);
const cfpFrontal = cfpRest.filter(({ view }) => view === "frontal");
const londonFrontal = londonRest.filter(({ yaw }) => yaw === 0);
for (const enrolled of [10, 100]) {
  await measure("CFP 04-07, frontal", cfpFrontal, [rest], { enrolled });
  await measure("CFP 04-07, frontal", cfpFrontal, [rest], { enrolled, photosEach: 5 });
  await measure("CFP 04-07, all views", cfpRest, [rest], { enrolled, photosEach: 5 });
}
for (const enrolled of [10, 30]) {
  await measure("London, frontal", londonFrontal, [rest], { enrolled });
  await measure("London, all views", londonRest, [rest], { enrolled, photosEach: 5 });
}
console.table(rows);

const albums: [string, Sample[], HeldOut][] = [
  ["CFP 04-07, frontal", cfpFrontal, rest],
  ["CFP 04-07, all views", cfpRest, rest],
  ["LFW folds 3-5", lfwRest, restLfw],
  ["London, all views", londonRest, rest],
];
const clusterings = [];
for (const [album, photos, split] of albums) {
  const { precision, recall, f, ...counts } = await evaluateClustering(photos, split);
  clusterings.push({
    album,
    ...counts,
    precision: precision.toFixed(3),
    recall: recall.toFixed(3),
    "BCubed F": f.toFixed(3),
  });
}
console.table(clusterings);
