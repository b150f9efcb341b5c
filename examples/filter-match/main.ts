// FaceFilter's experiment on LFW, in both of its readings, with the filter beside the full distance.
//
//   npx tsx examples/filter-match/main.ts <folder with lfw/> [--backend wasm|onnx|cuda]

import { join } from "node:path";
import { foldsByPerson, readLfw } from "@rrnn/datasets";
import {
  defaultLearner,
  evaluateFilterPairs,
  evaluateKnowledgeBase,
  type HeldOut,
  holdOut,
  percent,
  percentSpread,
} from "@rrnn/experiments/internal";
import { setUp } from "../support/setup";

const { data, backend, featuresOf } = await setUp(["lfw"]);
const { photos, protocol } = await readLfw(join(data, "lfw"));
const features = await featuresOf(photos);
const learner = defaultLearner(backend, features);

const halves: HeldOut[] = [];
for (const { train, test } of foldsByPerson(photos, { folds: 2 }))
  halves.push(await holdOut(learner, features, train, test));
const base = await evaluateKnowledgeBase(photos, halves);
const pairs = await evaluateFilterPairs(protocol, features, learner);

console.log(
  `Identification: ${base.probes} probes against a knowledge base of ${base.faces} faces of ${base.people} people.`,
);
console.log(`Pairs: ${protocol.folds.length} folds. The filter keeps ${percent(base.kept, 1)} of the features.`);
console.table(
  Object.fromEntries(
    base.rules.map(({ rule, accuracy }, at) => [
      rule,
      { identification: percentSpread(accuracy), pairs: percentSpread(pairs[at].accuracy) },
    ]),
  ),
);
