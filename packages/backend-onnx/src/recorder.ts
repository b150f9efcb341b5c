// Traces a computation into ONNX operators.

import type { Computation, TensorData } from "@rrnn/core";
import { checkUpdates, stepError, type ValueRange } from "@rrnn/core/backend-kit";
import { RrnnError } from "@rrnn/core/errors";
import { mapValues, type Shapes } from "@rrnn/core/internal";
import { type Tracer, trace } from "@rrnn/core/internal-tfjs";
import type { TypedArray } from "@tensorflow/tfjs-core";
import { evaluate } from "./graph/evaluate";
import { cast, constant, type Value } from "./graph/value";
import { elementwiseKernels } from "./kernels/elementwise";
import { imageKernels } from "./kernels/images";
import { unsupported } from "./kernels/kernel";
import { movementKernels } from "./kernels/movement";
import { productKernels } from "./kernels/products";
import { reductionKernels } from "./kernels/reductions";

const tracer: Tracer<Value> = {
  name: "rrnn-onnx",
  kernels: { ...elementwiseKernels, ...movementKernels, ...reductionKernels, ...productKernels, ...imageKernels },
  constant(values, shape, dtype) {
    if (dtype === "string" || dtype === "complex64") throw unsupported(`tensors of type ${dtype}`);
    return constant(values, shape, dtype);
  },
  read(value) {
    if (value.data) return value.data as TypedArray;
    const numbers = evaluate(value);
    return numbers && (constant(numbers, value.shape, value.dtype).data as TypedArray);
  },
};

/** The values where a graph starts and ends. Outputs are float32. */
export type Recording = Record<"inputs" | "state" | "outputs" | "updates", Record<string, Value>>;

/** Calls `step` once. Tensors of the state become inputs of the graph, unless `frozen` gives their values. */
export function record(
  computation: Computation,
  shapes: Shapes,
  frozen: Record<string, TensorData> = {},
): Recording & { ranges: Map<Value, ValueRange> } {
  const inputs = mapValues(computation.inputs, ({ shape, dtype = "float32" }): Value => ({ shape, dtype }));
  const state = mapValues(Object.fromEntries(shapes), (shape): Value => ({ shape, dtype: "float32" }));
  const fixed = mapValues(
    { ...computation.constants, ...frozen },
    ({ shape, data }): Value => ({ shape, data, dtype: "float32" }),
  );
  try {
    const traced = trace(tracer, computation.step.bind(computation), inputs, { ...state, ...fixed });
    const { updates } = traced;
    checkUpdates({ updates }, shapes);
    for (const [{ shape, dtype }, [low, high]] of traced.ranges) {
      if (shape.length === 4 && dtype === "float32" && low <= 0 && 0 <= high && low < high && high - low < Infinity)
        continue;
      const rule = "A range is for an image of floats, and is finite and holds zero";
      throw new RrnnError("INVALID_ARGUMENT", `${rule}. One is from ${low} to ${high}, for a shape of [${shape}].`);
    }
    const outputs = mapValues(traced.outputs, (value) => cast(value, "float32"));
    return { inputs, state, outputs, updates, ranges: traced.ranges };
  } catch (error) {
    throw stepError(error, computation.name, "onnx");
  }
}
