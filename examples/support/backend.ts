// The `--backend wasm|onnx|cuda` flag that the examples share.

import type { Backend } from "@rrnn/core";
import { type BackendName, createBackend } from "@rrnn/node";
import { createCudaBackend } from "@rrnn/node-gpu";

/** Spread this into the options of `parseArgs`. */
export const BACKEND_OPTION = { backend: { type: "string" } } as const;

export interface ChosenBackend {
  /** On this thread, for training and for anything that takes a backend. */
  backend: Backend;
  /** For `createEngine`. Given a name, it computes in workers; CUDA cannot, so that is passed as it is. */
  engineOptions: { backend?: Backend | BackendName };
}

export async function chooseBackend(name: string | undefined): Promise<ChosenBackend> {
  if (name === "cuda") {
    const backend = await createCudaBackend();
    return { backend, engineOptions: { backend } };
  }
  // createBackend refuses any other text.
  const known = name as BackendName | undefined;
  return { backend: await createBackend(known), engineOptions: { backend: known } };
}
