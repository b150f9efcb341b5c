import { createRequire } from "node:module";
import util from "node:util";
import { isMainThread } from "node:worker_threads";
import { type Backend, createTfjsBackend } from "@rrnn/core";
import { messageOf, RrnnError } from "@rrnn/core/errors";
import { checkOptions, is } from "@rrnn/core/internal";
import { keepingActiveBackend } from "@rrnn/core/internal-tfjs";
import * as tf from "@tensorflow/tfjs-core";
import { whyNoGpu } from "./missing";

const PACKAGE = "@tensorflow/tfjs-node-gpu";

export interface CudaOptions {
  /** Without a GPU, run TensorFlow on the CPU instead of failing. The backend is then named "tensorflow-cpu". */
  allowCpu?: boolean;
}

/** tfjs-node calls two old functions. Node no longer has the first, and prints a warning at the second. */
function restoreOldUtilities(): void {
  const isNullOrUndefined = (value: unknown): boolean => value === null || value === undefined;
  Object.assign(util, { isNullOrUndefined, isArray: Array.isArray });
}

function loadBinding(): void {
  try {
    // Loading it makes it the active backend. `require` is synchronous, so the app never sees that.
    keepingActiveBackend(() => createRequire(import.meta.url)(PACKAGE));
  } catch (cause) {
    const reason = messageOf(cause).split("\n")[0];
    const advice = `Install it with: npm install ${PACKAGE}@4`;
    throw new RrnnError("BACKEND_UNAVAILABLE", `${PACKAGE} could not be loaded (${reason}). ${advice}`, { cause });
  }
}

/**
 * A Backend on an NVIDIA GPU, through TensorFlow. It computes on the main thread. The binding calls
 * `util.isNullOrUndefined`, which Node no longer has, and the deprecated `util.isArray`, so this sets both.
 */
export async function createCudaBackend(options: CudaOptions = {}): Promise<Backend> {
  checkOptions("createCudaBackend", options, { allowCpu: is.flag });
  if (!isMainThread) {
    const reason = `${PACKAGE} has one native state for the whole process, which threads cannot share`;
    throw new RrnnError("BACKEND_UNAVAILABLE", `The cuda backend runs on the main thread only: ${reason}.`);
  }
  restoreOldUtilities();
  loadBinding();
  const backend = await createTfjsBackend("tensorflow");
  const binding = tf.findBackend("tensorflow") as { isUsingGpuDevice?: boolean; isGPUPackage?: boolean };
  if (binding.isUsingGpuDevice) return { ...backend, name: "cuda" };
  if (options.allowCpu) return { ...backend, name: "tensorflow-cpu" };
  const reason = binding.isGPUPackage
    ? whyNoGpu()
    : "@tensorflow/tfjs-node was loaded first, and a process can use only one of the two.";
  throw new RrnnError("BACKEND_UNAVAILABLE", `TensorFlow found no GPU. ${reason}`);
}
