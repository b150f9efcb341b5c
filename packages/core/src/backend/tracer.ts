// Calls a step once on a tfjs backend that computes nothing, so that a backend can turn it into a graph of its own.
// That tfjs backend is never registered, so tfjs cannot pick it for the app.

import * as tf from "@tensorflow/tfjs-core";
import { RrnnError } from "../errors";
import type { Computation, Tensors, ValueRange } from "./contract";
import { mapValues } from "./records";
import { inTfjsScope, tensorOf, valuesOf } from "./tfjs-internals";

interface Traced {
  readonly shape: readonly number[];
  /** Default: float32. */
  readonly dtype?: string;
}

/** How to build one kind of graph. A `Value` is whatever stands for a tensor in it. */
export interface Tracer<Value extends Traced> {
  /** The kernels are registered with tfjs under it, once. */
  name: string;
  /** By their tfjs names. Each states the type of its own attributes. */
  kernels: Record<string, (inputs: Record<string, Value>, attributes: never) => Value | Value[]>;
  /** For a tensor that the step makes from numbers, or closes over. */
  constant(values: tf.TypedArray, shape: number[], dtype: tf.DataType): Value;
  /** The numbers in a value, or undefined if only a run can tell. */
  read(value: Value): tf.TypedArray | undefined;
}

class TracingBackend<Value extends Traced> extends tf.KernelBackend {
  private readonly held = new WeakMap<object, { value: Value; references: number }>();

  constructor(private readonly tracer: Tracer<Value>) {
    super();
  }

  hold(value: Value): tf.TensorInfo {
    const dataId = {};
    this.held.set(dataId, { value, references: 1 });
    return { dataId, shape: [...value.shape], dtype: (value.dtype ?? "float32") as tf.DataType };
  }

  /** A tensor of another backend stays where it is. */
  valueOfTensor({ dataId, shape, dtype }: tf.TensorInfo): Value {
    return this.held.get(dataId)?.value ?? this.tracer.constant(valuesOf(dataId), shape, dtype);
  }

  call(kernel: string, inputs: tf.NamedTensorInfoMap, attributes: unknown): tf.TensorInfo | tf.TensorInfo[] {
    const given = Object.entries(inputs).flatMap(([name, info]) => (info ? [[name, this.valueOfTensor(info)]] : []));
    const result = this.tracer.kernels[kernel](Object.fromEntries(given), attributes as never);
    return Array.isArray(result) ? result.map((value) => this.hold(value)) : this.hold(result);
  }

  override write(values: tf.backend_util.BackendValues, shape: number[], dtype: tf.DataType): object {
    return this.hold(this.tracer.constant(values as tf.TypedArray, [...shape], dtype)).dataId;
  }

  override readSync(dataId: object): tf.TypedArray {
    const value = this.held.get(dataId)?.value;
    const numbers = value && this.tracer.read(value);
    if (numbers) return numbers;
    throw new RrnnError("INVALID_ARGUMENT", "A step read the values of a tensor, which are not known until it runs.");
  }

  override async read(dataId: object): Promise<tf.TypedArray> {
    return this.readSync(dataId);
  }

  override incRef(dataId: object): void {
    const entry = this.held.get(dataId);
    if (entry) entry.references++;
  }

  override refCount(dataId: object): number {
    return this.held.get(dataId)?.references ?? 0;
  }

  override disposeData(dataId: object, force = false): boolean {
    const entry = this.held.get(dataId);
    return entry === undefined || --entry.references <= 0 || force;
  }

  override numDataIds(): number {
    return 0;
  }

  override floatPrecision(): 32 {
    return 32;
  }

  override memory(): { unreliable: boolean } {
    return { unreliable: true };
  }
}

/** Calls `step` once on values in place of tensors, and gives the values that it returns. It throws what `step` does. */
export function trace<Value extends Traced>(
  tracer: Tracer<Value>,
  step: Computation["step"],
  inputs: Record<string, Value>,
  weights: Record<string, Value>,
): Record<"outputs" | "updates", Record<string, Value>> & { ranges: Map<Value, ValueRange> } {
  for (const kernelName of Object.keys(tracer.kernels)) {
    if (tf.getKernel(kernelName, tracer.name)) continue;
    const kernelFunc: tf.KernelFunc = ({ backend, inputs, attrs }) =>
      (backend as TracingBackend<Value>).call(kernelName, inputs, attrs);
    tf.registerKernel({ kernelName, backendName: tracer.name, kernelFunc });
  }
  const backend = new TracingBackend(tracer);
  const toTensors = (values: Record<string, Value>): Tensors =>
    mapValues(values, (value) => tensorOf(backend.hold(value)));
  const toValues = (tensors: Tensors): Record<string, Value> =>
    mapValues(tensors, (tensor) => backend.valueOfTensor(tensor));
  return inTfjsScope(tracer.name, backend, () => {
    const { outputs, updates = {}, ranges = [] } = step(toTensors(inputs), toTensors(weights));
    return {
      outputs: toValues(outputs),
      updates: toValues(updates),
      ranges: new Map([...ranges].map(([tensor, range]) => [backend.valueOfTensor(tensor), range])),
    };
  });
}
