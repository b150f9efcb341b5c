// Trains the pose model that @rrnn/models ships. It sits on the first head, and users' files sit on it, so it is frozen.
// Usage: RRNN_DATA=<folder with cfp/> npx tsx scripts/fit-pose-model.ts

import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { encodeRrnn } from "@rrnn/core";
import { readCfp } from "@rrnn/datasets";
import { trainPoseHead } from "@rrnn/experiments";
import { createBackend, createEngine } from "@rrnn/node";

const data = process.env.RRNN_DATA;
if (!data) throw new Error("Set RRNN_DATA to the folder that holds cfp/.");

const { photos } = await readCfp(join(data, "cfp"));
const engine = await createEngine({ model: "rrnn-1" });
const training = { epochs: 2, learningRate: 1e-4, schedule: "cosine", validation: 0 } as const;
const { model, trainedOn } = await trainPoseHead(engine, await createBackend(), photos, { training }).finally(() =>
  engine.close(),
);
await writeFile(new URL("../packages/models/fitted/pose.safetensors", import.meta.url), encodeRrnn(model));
console.log(`Trained on ${trainedOn.faces} faces of ${trainedOn.people} people.`);
