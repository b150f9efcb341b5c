// What the experiments here share: the command line, the backend and the features.

import { parseArgs } from "node:util";
import type { Backend } from "@rrnn/core";
import type { Sample } from "@rrnn/datasets";
import { type Extractions, extractFeatures } from "@rrnn/experiments";
import { createBackend, createEngine } from "@rrnn/node";

export interface Setup {
  /** The folder that holds the data sets. */
  data: string;
  backend: Backend;
  featuresOf(photos: readonly Sample[]): Promise<Extractions>;
}

export async function setUp(sets: string): Promise<Setup> {
  const { values, positionals } = parseArgs({ options: { backend: { type: "string" } }, allowPositionals: true });
  const data = positionals[0] ?? process.env.RRNN_DATA;
  if (!data) {
    console.error(`Usage: ${process.argv[1]} <folder with ${sets}> [--backend wasm|onnx|cuda]`);
    process.exit(2);
  }
  const name = values.backend as Parameters<typeof createBackend>[0] | "cuda";
  const backend =
    name === "cuda" ? await (await import("@rrnn/node-gpu")).createCudaBackend() : await createBackend(name);
  return {
    data,
    backend,
    async featuresOf(photos) {
      // By name, the networks run in workers. CUDA runs on this thread.
      const engine = await createEngine({ backend: name === "cuda" ? backend : name });
      return extractFeatures(
        engine,
        photos.map(({ file }) => file),
      ).finally(() => engine.close());
    },
  };
}
