// FaceFilter's rotation search beside the default, on LFW photos turned by random angles.

import { join } from "node:path";
import { Picture, type SearchMode } from "@rrnn/align-rotate";
import { wrapDegrees } from "@rrnn/align-rotate/internal";
import { createRandom, type FaceFeatures } from "@rrnn/core/contracts";
import { euclidean } from "@rrnn/core/internal";
import { crossValidatePairs, readLfw, type Sample, samplesOf, withoutPeople } from "@rrnn/datasets";
import { distanceByFile, fitDefaultHead, labelledFeatures, percent, percentSpread } from "@rrnn/experiments/internal";
import { decodePhoto } from "@rrnn/node";
import { runBatch } from "@rrnn/recognizer";
import type { DescribedFace } from "@rrnn/recognizer/internal";
import { setUp } from "../support/setup";

/** The first folds were used to choose the search's settings. */
const FOLDS_SET_ASIDE = 2;

const { data, backend, openEngine, featuresOf } = await setUp(["lfw"]);
const lfw = await readLfw(join(data, "lfw"));
const folds = lfw.protocol.folds.slice(FOLDS_SET_ASIDE);
const photos = samplesOf(folds);
const features = await featuresOf(lfw.photos);
const head = await fitDefaultHead(backend, labelledFeatures(withoutPeople(lfw.photos, photos), features));
const random = createRandom(1);
const angles = new Map(photos.map(({ file }) => [file, random.integer(360)]));

async function embeddingsOf(faces: Map<string, FaceFeatures>): Promise<Map<string, Float32Array>> {
  const embeddings = await head.apply([...faces.values()]);
  return new Map([...faces.keys()].map((file, index) => [file, embeddings[index]]));
}

async function describeTurned(search: SearchMode, some: readonly Sample[]): Promise<Map<string, DescribedFace>> {
  const engine = await openEngine();
  const describe = async ({ file }: Sample): Promise<DescribedFace[]> => {
    const { image, width, height } = await decodePhoto(file);
    const roll = -(angles.get(file) as number);
    const turned = new Picture(image).draw({ centre: { x: width / 2, y: height / 2 }, span: width, size: width, roll });
    return engine.describe(turned, { select: "central", search });
  };
  const faces = new Map<string, DescribedFace>();
  for await (const { input, value } of runBatch(some, describe, engine)) if (value) faces.set(input.file, value[0]);
  await engine.close();
  return faces;
}

const upright = await embeddingsOf(
  new Map(
    photos.flatMap(({ file }) =>
      features.get(file)?.features ? [[file, features.get(file)?.features as FaceFeatures] as const] : [],
    ),
  ),
);
const uprightResult = crossValidatePairs(folds, distanceByFile(upright));
const within = (threshold: number, a?: Float32Array, b?: Float32Array): boolean =>
  !!a && !!b && euclidean(a, b) <= threshold;
const matched = folds.flatMap(({ pairs }, fold) => {
  const { threshold } = uprightResult.folds[fold];
  return pairs
    .filter(({ same, left, right }) => same && within(threshold, upright.get(left.file), upright.get(right.file)))
    .map((pair) => ({ ...pair, threshold }));
});

console.log(`Upright: ${percentSpread(uprightResult.accuracy)}, with ${matched.length} pairs of one person matched.`);
const rows: Record<string, Record<string, string>> = {};
for (const search of ["auto", "paper"] as const) {
  // The paper's search is far behind, so the photos of the matched pairs are enough to show it.
  const tried = search === "auto" ? photos : [...new Map(matched.map(({ left }) => [left.file, left])).values()];
  const faces = await describeTurned(search, tried);
  const turned = await embeddingsOf(faces);
  const rightWayUp = [...faces].filter(
    ([file, { roll }]) => Math.abs(wrapDegrees(roll - (angles.get(file) as number))) < 45,
  );
  const kept = matched.filter(({ left, right, threshold }) =>
    within(threshold, turned.get(left.file), upright.get(right.file)),
  );
  rows[search] = {
    found: percent(faces.size / tried.length),
    "right way up": percent(rightWayUp.length / tried.length),
    "still matched": percent(kept.length / matched.length),
    "LFW, all turned":
      search === "auto" ? percentSpread(crossValidatePairs(folds, distanceByFile(turned)).accuracy) : "not run",
  };
}
console.table(rows);
