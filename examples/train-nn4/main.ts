// FaceFilter's recipe from end to end: detect, align, train NN4, fill the knowledge base, match by filter.
//
//   npx tsx examples/train-nn4/main.ts TRAINING_FOLDER LFW_FOLDER [--backend onnx|wasm|cuda] [--kl-weight 0]
//
// The training folder is CFP, CelebA, or a subfolder for each person. Anyone who is also in LFW is left out of it.

import { parseArgs } from "node:util";
import { groupByPerson, readLfw, readPhotoSet, samplesOf, withoutPeople } from "@rrnn/datasets";
import { extractFeatures } from "@rrnn/experiments";
import { percent, percentSpread, verifyWithNn4 } from "@rrnn/experiments/internal";
import { createGallery } from "@rrnn/filter-match";
import { createEngine, listPeople } from "@rrnn/node";
import { BACKEND_OPTION, chooseBackend } from "../support/backend";
import { requireFolders } from "../support/data";
import { NN4_FILE, trainShortNn4 } from "./recipe";

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    ...BACKEND_OPTION,
    epochs: { type: "string", default: "4" },
    "kl-weight": { type: "string", default: "1" },
    out: { type: "string", default: NN4_FILE },
  },
});
const USAGE =
  "examples/train-nn4/main.ts TRAINING_FOLDER LFW_FOLDER [--backend NAME] [--epochs N] [--kl-weight W] [--out FILE]";
requireFolders(USAGE, { cfp: positionals[0], lfw: positionals[1] });

const { backend } = await chooseBackend(flags.backend);
const lfw = await readLfw(positionals[1]);
const set = await readPhotoSet(positionals[0], (folder) => listPeople(folder, { videos: false }));
// The settings were chosen on the first two folds.
const folds = lfw.protocol.folds.slice(2);

const finder = await createEngine({ backend });
const { model, untrained } = await trainShortNn4(finder, backend, withoutPeople(set.photos, lfw.photos), {
  out: flags.out,
  epochs: Number(flags.epochs),
  klWeight: Number(flags["kl-weight"]),
});

console.log(`Verification on LFW folds ${folds.map(({ name }) => name).join(", ")}`);
const [before, after] = await verifyWithNn4(finder, backend, [untrained, model], folds);
for (const [name, { full, filter }] of Object.entries({ untrained: before, trained: after })) {
  console.log(`  ${name}: full distance ${percentSpread(full.accuracy)}, filter ${percentSpread(filter.accuracy)}`);
}
await finder.close();

// From here on, the file is an embedder like any other.
const engine = await createEngine({ backend, embedder: { file: flags.out } });
const people = [...groupByPerson(samplesOf(folds)).values()].filter((own) => own.length > 1).slice(0, 100);
const features = await extractFeatures(
  engine,
  people.flatMap(([first, second]) => [first.file, second.file]),
  { cache: false },
);
const vectorOf = (file: string): Float32Array | undefined => features.get(file)?.features?.vector;

const knowledgeBase = createGallery();
for (const [{ file, person }] of people) {
  const vector = vectorOf(file);
  if (vector) await knowledgeBase.add(engine.model, [{ name: person, vector }]);
}
console.log(`Identification among ${people.length} people, from one other photo of each`);
for (const method of ["full", "filter"] as const) {
  let right = 0;
  for (const [, { file, person }] of people) {
    const vector = vectorOf(file);
    const [candidates] = vector ? await knowledgeBase.search(engine.model, [vector], { k: 1, method }) : [[]];
    if (candidates[0]?.name === person) right++;
  }
  console.log(`  ${method}: ${percent(right / people.length)}`);
}
await knowledgeBase.close();
await engine.close();
