// The default model's accuracy on people that it has not seen: all that is learned is fitted again for each fold.
// Usage: npx tsx examples/accuracy/main.ts <folder with the research data>

import type { FaceFeatures, Head } from "@rrnn/core/contracts";
import { meanVector, unitLength } from "@rrnn/core/internal";
import { crossValidatePairs, samplesOf, spreadOf } from "@rrnn/datasets";
import { distanceByFile, percentSpread } from "@rrnn/experiments/internal";
import { BASE } from "@rrnn/models/internal";
import { studyEverything } from "../../scripts/research/faces";
import { fitModels, isCelebrity, withoutTested } from "../../scripts/research/model";
import { readCelebrities, SETTINGS_FOLDS } from "../../scripts/research/sets";
import { setUp } from "../support/setup";

/** The baseline: each network's features centred and at length one, then joined. */
function plainHead(faces: FaceFeatures[], ranges: [number, number][]): Head {
  const partsOf = ({ vector }: FaceFeatures): Float32Array[] =>
    ranges.map((range) => unitLength(vector.slice(...range)));
  const parts = faces.map(partsOf);
  const means = ranges.map((_, part) => meanVector(parts.map((own) => own[part])));
  const embed = (face: FaceFeatures): Float32Array =>
    Float32Array.from(
      partsOf(face).flatMap((values, part) => [...unitLength(values.map((value, at) => value - means[part][at]))]),
    );
  return { id: "plain", dimensions: embed(faces[0]).length, apply: async (all) => all.map(embed) };
}

const { data, backend } = await setUp();
const { photos, protocols } = await readCelebrities(data);
const everyone = await studyEverything(data, photos);
const celebrities = everyone.filter((face) => isCelebrity(face) && face.faults.length === 0);

const mobilefacenet: [number, number] = [0, BASE.mobilefacenet];
const faceres: [number, number] = [BASE.mobilefacenet, BASE.dimensions];
const raw: Head = {
  id: "raw",
  dimensions: BASE.mobilefacenet,
  apply: async (all) => all.map(({ vector }) => unitLength(vector.slice(...mobilefacenet))),
};

// Folds share no people. A head treats those it was fitted on differently, so even the folds that only give the
// threshold are each embedded by a head that has not seen them. Each fit leaves out one fold of each set.
const embeddings = new Map<string, Map<string, Float32Array>>();
for (let fold = 0; fold < Math.max(protocols.lfw.folds.length, protocols.cfp.folds.length); fold++) {
  const tested = samplesOf(Object.values(protocols).flatMap(({ folds }) => folds[fold] ?? []));
  const { uncorrected, corrected } = await fitModels(backend, withoutTested(everyone, tested));
  const others = withoutTested(celebrities, tested);
  const heads = {
    "MobileFaceNet, at length one": raw,
    "faceres, centred": plainHead(others, [faceres]),
    "both, centred": plainHead(others, [mobilefacenet, faceres]),
    "first head": uncorrected.head,
    "with the correction": corrected.head,
  };
  const files = new Set(tested.map(({ file }) => file));
  const faces = celebrities.filter(({ file }) => files.has(file));
  for (const [label, head] of Object.entries(heads)) {
    const byFile = embeddings.get(label) ?? new Map();
    for (const [at, embedding] of (await head.apply(faces)).entries()) byFile.set(faces[at].file, embedding);
    embeddings.set(label, byFile);
  }
}

for (const name of ["lfw", "cfp"] as const) {
  const rows = [...embeddings].map(([label, byFile]) => {
    const { folds } = crossValidatePairs(protocols[name].folds, distanceByFile(byFile));
    const accuracyOf = (some: typeof folds): string => percentSpread(spreadOf(some.map(({ accuracy }) => accuracy)));
    return {
      [name]: label,
      "reported folds": accuracyOf(folds.slice(SETTINGS_FOLDS[name])),
      "folds used for settings": accuracyOf(folds.slice(0, SETTINGS_FOLDS[name])),
      "pairs with a missed face": folds.reduce((sum, { missed }) => sum + missed, 0),
    };
  });
  console.table(rows);
}
