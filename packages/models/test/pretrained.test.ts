// Our rewritten networks against the originals, run by their own loaders.

import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { findFaces, Picture } from "@rrnn/align-rotate";
import { euclidean } from "@rrnn/core/contracts";
import { BASE, loadPretrainedDetector, loadPretrainedEmbedder, loadPretrainedLandmarker } from "@rrnn/models";
import { createBackend, decodePhoto } from "@rrnn/node";
import { loadGraphModelSync } from "@tensorflow/tfjs-converter";
import * as tf from "@tensorflow/tfjs-core";
import { beforeAll, describe, expect, test } from "vitest";
import { portrait } from "../../../test/support/faces";
import "@tensorflow/tfjs-backend-cpu";

const humanModels = join(createRequire(import.meta.url).resolve("@vladmandic/human"), "../../models");

async function runOriginal(name, input, outputs) {
  const json = JSON.parse(await readFile(join(humanModels, `${name}.json`), "utf8"));
  const model = loadGraphModelSync([json, new Uint8Array(await readFile(join(humanModels, `${name}.bin`))).buffer]);
  const side = Math.sqrt(input.length / 3);
  const { node } = json.modelTopology;
  node.find(({ op }) => op === "Placeholder").attr.shape.shape.dim = [1, side, side, 3].map((size) => ({ size }));
  model.executor.graph.inputs[0].attrParams.shape.value = [1, side, side, 3];
  const names = outputs.map((end) => node.find((each) => each.name.endsWith(end)).name);
  return [model.execute(tf.tensor(input, [1, side, side, 3]), names)].flat().map((tensor) => tensor.dataSync());
}

let source;
let picture;
/** The last input and outputs of each network. */
const seen = {};

beforeAll(async () => {
  await tf.setBackend("cpu");
  const backend = await createBackend();
  const compile = async (computation) => {
    const program = await backend.compile(computation);
    const run = async (inputs) => {
      const outputs = await program.run(inputs);
      seen[computation.name] = { input: inputs.image?.slice(), outputs };
      return outputs;
    };
    return { run, dispose: () => program.dispose() };
  };
  source = { backend: { ...backend, compile }, read: (url) => readFile(url) };
  picture = new Picture((await decodePhoto(await (await portrait(1)).png().toBuffer())).image);
});

describe("on a real face", () => {
  let embedder;
  let face;
  let vector;

  beforeAll(async () => {
    const finders = {
      detector: await loadPretrainedDetector(source),
      landmarker: await loadPretrainedLandmarker(source),
    };
    [face] = await findFaces(picture, finders);
    embedder = await loadPretrainedEmbedder(source);
    [vector] = await embedder.embed(picture, [face]);
  });

  test.each([
    ["blazeface", { fineScores: "conv2d_33/BiasAdd", coarseOffsets: "conv2d_36/BiasAdd" }],
    ["facemesh", { mesh: "conv2d_21/BiasAdd", presence: "conv2d_31/BiasAdd" }],
    ["faceres", { features: "global_pooling/Mean" }],
  ])("%s gives what the published graph does", async (name, ends) => {
    const expected = await runOriginal(name, seen[name].input, Object.values(ends));
    for (const [index, output] of Object.keys(ends).entries()) {
      const error = euclidean(seen[name].outputs[output].data, expected[index]);
      expect(error / Math.hypot(...expected[index])).toBeLessThan(1e-4);
    }
  });

  test("ResNet-29 gives what face-api's does on the same crop", async () => {
    const require = createRequire(import.meta.url);
    // Its browser bundle carries its own tfjs, so it needs nothing else installed.
    const bundle = await readFile(require.resolve("@vladmandic/face-api/dist/face-api.js"), "utf8");
    // It must see neither `process` nor our tfjs, or it would look for Node modules that it was built without.
    const faceApi = new Function("global", "process", `${bundle}\nreturn faceapi;`)({});
    faceApi.tf.env().setPlatform("node", tf.env().platform);
    await faceApi.tf.setBackend("cpu");
    faceApi.env.setEnv(faceApi.env.createNodejsEnv());
    const model = join(require.resolve("@vladmandic/face-api/package.json"), "../model/face_recognition_model");
    const [{ weights }] = JSON.parse(await readFile(`${model}-weights_manifest.json`, "utf8"));
    const { faceRecognitionNet } = faceApi.nets;
    const bytes = new Uint8Array(await readFile(`${model}.bin`));
    faceRecognitionNet.loadFromWeightMap(faceApi.tf.io.decodeWeights(bytes.buffer, weights));
    const pixels = seen.resnet29.input.map((value, at) => value * 255 + [122.782, 117.001, 104.298][at % 3]);
    const expected = await faceRecognitionNet.computeFaceDescriptor(faceApi.tf.tensor(pixels, [150, 150, 3]));
    expect(euclidean(vector.subarray(0, BASE.resnet), expected)).toBeLessThan(1e-4);
  });

  test("the head gives the same embedding alone and in a large batch", async () => {
    const features = { vector, yaw: face.yaw };
    const [alone] = await embedder.head.apply([features]);
    const batch = await embedder.head.apply(Array(300).fill(features));
    expect(alone).toHaveLength(256);
    expect(euclidean(alone, batch[299])).toBeLessThan(1e-5);
    // The filter keeps the features above zero, so about half must be.
    expect(Math.abs(alone.filter((value) => value > 0).length - 128)).toBeLessThan(30);
  });
});

test.each([
  ["cut short", (bytes) => bytes.subarray(1), /bytes, not/],
  ["changed", (bytes) => bytes.map((byte, at) => (at === 9999 ? byte ^ 1 : byte)), /SHA-256/],
])("a weight file that was %s is refused by name", async (_, spoil, cause) => {
  const loading = loadPretrainedDetector({ ...source, read: async (url) => spoil(await readFile(url)) });
  await expect(loading).rejects.toMatchObject({ code: "MODEL_DAMAGED", message: expect.stringMatching(cause) });
  await expect(loading).rejects.toThrow(/blazeface\.bin/);
});
