// Makes a backend, and hands it to the parts. It uses neither @rrnn/node nor the recognizer.

import { readFile } from "node:fs/promises";
import { parseArgs } from "node:util";
import "@tensorflow/tfjs-backend-wasm";
import type { Image } from "@rrnn/align-rotate";
import { createOnnxBackend } from "@rrnn/backend-onnx";
import { type Backend, createTfjsBackend } from "@rrnn/core";
import { groupByPerson, readLondon } from "@rrnn/datasets";
import { loadPretrainedDetector, loadPretrainedEmbedder, loadPretrainedLandmarker } from "@rrnn/models";
import { createCudaBackend } from "@rrnn/node-gpu";
import sharp from "sharp";
import { exitWithUsage, requireFolders } from "../support/data";
import { compareAcrossPose } from "./cross-pose";

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    backend: { type: "string", default: "onnx" },
    "allow-cpu": { type: "boolean" },
    people: { type: "string", default: "102" },
  },
});

const backends = new Map<string, () => Promise<Backend>>([
  ["wasm", () => createTfjsBackend("wasm")],
  ["onnx", () => createOnnxBackend()],
  ["cuda", () => createCudaBackend({ allowCpu: flags["allow-cpu"] })],
]);
const createBackend = backends.get(flags.backend);
const USAGE = "examples/compose/main.ts LONDON_FOLDER [--backend wasm|onnx|cuda] [--allow-cpu] [--people 4 or more]";
requireFolders(USAGE, { london: positionals[0] });
if (!createBackend || !(Number(flags.people) >= 4)) exitWithUsage(USAGE);

async function decode(file: string): Promise<Image> {
  const reduced = sharp(file).autoOrient().resize(384, 384, { fit: "inside" });
  const { data, info } = await reduced.raw().toBuffer({ resolveWithObject: true });
  return { width: info.width, height: info.height, data };
}

const people = [...groupByPerson(await readLondon(positionals[0])).values()].slice(0, Number(flags.people));
const backend = await createBackend();
const source = { backend, read: (file: URL) => readFile(file) };
const networks = {
  detector: await loadPretrainedDetector(source),
  landmarker: await loadPretrainedLandmarker(source),
  embedder: await loadPretrainedEmbedder(source),
};

console.log(`Rank-1 on half of ${people.length} people, on the ${backend.name} backend`);
const results = await compareAcrossPose({ backend, decode, ...networks }, people.flat());
for (const [method, share] of Object.entries(results)) console.log(`  ${method}: ${(100 * share).toFixed(1)}%`);
for (const network of Object.values(networks)) await network.dispose?.();
