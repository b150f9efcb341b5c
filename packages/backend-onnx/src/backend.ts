import type { Backend } from "@rrnn/core";
import { checkOptions, fingerprint, is } from "@rrnn/core/internal";
import type { GraphCache } from "./cache";
import { loadOnnx } from "./load";
import { describeProcessor } from "./processor";
import { compile } from "./program";
import { RUNTIME_OPTIONS, Runtime, type RuntimeOptions } from "./runtime";
import { OnnxState } from "./state";

/** What `createOnnxBackend` takes. */
export interface OnnxOptions extends RuntimeOptions {
  /** Keeps the optimised graphs of computations that have a `key`, for a quicker start on the CPU. */
  cache?: GraphCache;
}

/**
 * A Backend that records each computation as an ONNX graph and runs it on ONNX Runtime.
 *
 * It records element-wise maths and logic, reductions, slicing and gathering, matrix products, 2-D convolution and
 * pooling with their gradients, batch norm, LRN and resizing, in opset 17. The gradients of depthwise convolution and
 * LRN are missing. On the CPU, a tensor that a step updates is held twice, but for a matrix of over 2^21 numbers with
 * an element-wise update. That is updated in place, last, so running out of memory then can leave it partly updated.
 *
 * A GPU provider must first get one sum right with the CPU forbidden. After that, ONNX Runtime still gives the CPU any
 * operator that the provider lacks. Outside Linux, a software WebGPU adapter is not detected.
 */
export async function createOnnxBackend(
  options: OnnxOptions = {},
): Promise<Backend & Required<Pick<Backend, "loadOnnx">>> {
  checkOptions("createOnnxBackend", options, { ...RUNTIME_OPTIONS, cache: is.anything });
  const runtime = await Runtime.start(options);
  const cache = runtime.provider === "cpu" && options.profile === undefined ? options.cache : undefined;
  return {
    name: runtime.name,
    rounding: runtime.eightBit && runtime.provider === "cpu" ? fingerprint([await describeProcessor()]) : undefined,
    createState: (values) => new OnnxState(runtime, values),
    compile: (computation) => compile(runtime, computation, cache),
    loadOnnx: (file) => loadOnnx(runtime, file),
  };
}
