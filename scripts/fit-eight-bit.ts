// Measures what the channels of the 8-bit networks must hold, on the settings side of the research data, clean and
// degraded. It takes about 2 minutes. The next build then says what to put in hashes.ts.
// Usage: RRNN_DATA=<folder> npx tsx scripts/fit-eight-bit.ts

import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Backend, Computation, Program, Values } from "@rrnn/core";
import { studyPhotos } from "@rrnn/experiments/internal";
import { createBackend, createEngine } from "@rrnn/node";
import * as tf from "@tensorflow/tfjs-core";
import { convertNetworks, EIGHT_BIT } from "../packages/models/scripts/weights/build";
import type { Reach } from "../packages/models/scripts/weights/equalise";
import { encodeReaches, REACHES_FILE } from "../packages/models/scripts/weights/reaches";
import { layerValues } from "../packages/models/src/pretrained/network";
import { constantsOf, parseNetworkFile } from "../packages/models/src/pretrained/network-file";
import { type ResearchPhoto, readCelebrities, readCrowds, readFairFace, readMasks } from "./research/sets";

const data = process.env.RRNN_DATA;
if (!data) throw new Error("Set RRNN_DATA to the folder that holds the research data.");
const models = join(import.meta.dirname, "../packages/models");
const originals = convertNetworks(models);
const onnx = await createBackend("onnx", { threads: 1, cache: false });
const reaches: Record<string, Reach[]> = {};
const counts: Record<string, number> = {};

/** Runs the original network on an image, and adds what it held to its reaches. */
async function compileWatcher(name: keyof typeof originals, inputs: Computation["inputs"]): Promise<Program["run"]> {
  const file = parseNetworkFile(originals[name]);
  const summaryOf = (value: tf.Tensor): tf.Tensor =>
    tf.stack([tf.min, tf.mean, tf.max].map((of) => of(value, [0, 1, 2])));
  const program = await onnx.compile({
    name,
    inputs,
    constants: constantsOf(file),
    step: ({ image }, weights) => ({
      outputs: Object.fromEntries(layerValues(file, image, weights).map(summaryOf).entries()),
    }),
  });
  return async (given: Record<string, Values>) => {
    const summaries = await program.run(given);
    const count = (counts[name] ?? 0) + 1;
    counts[name] = count;
    reaches[name] = Object.values(summaries).map(({ shape: [, channels], data: seen }, value) => {
      const none = new Float32Array(channels);
      const { low = none, mean = none, high = none } = reaches[name]?.[value] ?? {};
      return {
        low: low.map((least, at) => Math.min(least, seen[at])),
        mean: mean.map((usual, at) => usual + (seen[channels + at] - usual) / count),
        high: high.map((most, at) => Math.max(most, seen[2 * channels + at])),
      };
    });
    return summaries;
  };
}

const backend: Backend = {
  ...onnx,
  async compile(computation) {
    const program = await onnx.compile(computation);
    const name = EIGHT_BIT.find((each) => computation.name.startsWith(each));
    if (!name) return program;
    const watch = await compileWatcher(name, computation.inputs);
    return { run: (inputs) => watch(inputs).then(() => program.run(inputs)), dispose: () => program.dispose() };
  },
};

function sample(photos: readonly ResearchPhoto[], count: number): ResearchPhoto[] {
  const open = photos.filter(({ side }) => side === "settings");
  return Array.from({ length: count }, (_, at) => open[Math.floor((at * open.length) / count)]);
}

const portraits = [
  ...sample((await readCelebrities(data)).photos, 150),
  ...sample(await readFairFace(data), 150),
  ...sample(await readMasks(data), 15),
];
const engine = await createEngine({ backend });
await studyPhotos(engine, portraits, { copies: 1, cache: false });
await studyPhotos(engine, sample(await readCrowds(data), 15), { copies: 0, select: "all", cache: false });
await engine.close();
await writeFile(join(models, REACHES_FILE), encodeReaches(reaches));
console.log("Views measured:", counts);
