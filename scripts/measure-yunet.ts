// The figures for YuNet in docs/results.md, beside the default detector's. Needs RRNN_DATA.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { centreOf, distanceBetween } from "@rrnn/align-rotate/internal";
import { readCfp, readLfw, samplesOf, withoutPeople } from "@rrnn/datasets";
import { extractFeatures } from "@rrnn/experiments";
import { evaluatePairs, fitDefaultHead, labelledFeatures, percent } from "@rrnn/experiments/internal";
import { createBackend, createEngine } from "@rrnn/node";

const data = (...parts: string[]): string => join(process.env.RRNN_DATA ?? ".", ...parts);
const engines = {
  default: await createEngine(),
  YuNet: await createEngine({ detector: { file: data("onnx", "face_detection_yunet_2023mar.onnx") } }),
};

// The head that ships has seen LFW's people, so one is fitted on CFP without them.
const lfw = { folds: (await readLfw(data("lfw"))).protocol.folds.slice(2, 4), absentPairs: 0 };
const training = withoutPeople((await readCfp(data("cfp"))).photos, samplesOf(lfw.folds));
const features = await extractFeatures(
  engines.default,
  training.map(({ file }) => file),
);
const head = await fitDefaultHead(await createBackend(), labelledFeatures(training, features));

const labels = readFileSync(data("groups", "boxes.xml"), "latin1");
const groups = [...labels.matchAll(/<image file='(.+?)'.*?<\/image>/gs)].map(([entry, file]) => ({
  file: data("groups", file),
  boxes: [...entry.matchAll(/top='(\d+)' left='(\d+)' width='(\d+)' height='(\d+)'/g)].map((match) => {
    const [y, x, width, height] = match.slice(1).map(Number);
    return { x, y, width, height };
  }),
}));

for (const [name, engine] of Object.entries(engines)) {
  const { protocols, failures } = await evaluatePairs(engine, "LFW", { lfw }, { refit: () => head });
  let [labelled, found, reported] = [0, 0, 0];
  for (const { file, boxes } of groups) {
    const centres = (await engine.detect(file)).map(({ box }) => centreOf(box));
    labelled += boxes.length;
    reported += centres.length;
    found += boxes.filter((box) => centres.some((at) => distanceBetween(at, centreOf(box)) < box.width / 2)).length;
  }
  console.log(`${name}: LFW folds 3-4 ${percent(protocols[0].accuracy.mean)}, ${failures.length} photos with no face`);
  console.log(`  group photos: ${found} of ${labelled} faces found, and ${reported - found} others`);
  await engine.close();
}
await head.dispose();
