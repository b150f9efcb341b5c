// The contract between maths, written once in tfjs ops, and whatever runs it.

import type { Tensor } from "@tensorflow/tfjs-core";

/** The numbers of one input, in row-major order. */
export type Values = Float32Array | Int32Array;

/** The shape and type of an input. */
export interface TensorSpec {
  shape: readonly number[];
  /** Default: float32. */
  dtype?: "float32" | "int32";
}

/** A tensor outside any backend, in row-major order. */
export interface TensorData {
  shape: readonly number[];
  data: Float32Array;
}

/** tfjs tensors by name. */
export type Tensors = Record<string, Tensor>;

/**
 * Named tensors that live in a backend, such as weights and optimizer moments. Programs can share one. Runs, reads and
 * writes take effect in the order of the calls, and a run that fails changes nothing. It works only with backends of
 * the kind that made it.
 */
export interface State {
  /** Copies of the named tensors, or of all. */
  read(names?: readonly string[]): Promise<Record<string, TensorData>>;
  /** Replaces the given tensors. Their shapes must not change. */
  write(values: Record<string, TensorData>): void;
  dispose(): void;
}

/** The lowest value and the highest, with zero between them. */
export type ValueRange = readonly [low: number, high: number];

export interface StepResult {
  outputs: Tensors;
  /**
   * Images, among the inputs and the results of layers, that bear being held to a range and rounded to 256 levels of it.
   * A backend may compute those layers in 8 bits.
   */
  ranges?: ReadonlyMap<Tensor, ValueRange>;
  /** New values for tensors of the state, which take effect after the run. */
  updates?: Tensors;
}

/**
 * A pure function with fixed input shapes. Its outputs are float32.
 *
 * @example
 * ```ts
 * import { createBackend } from "@rrnn/node";
 * import * as tf from "@tensorflow/tfjs-core";
 *
 * const backend = await createBackend();
 * const state = backend.createState({ total: { shape: [2], data: new Float32Array(2) } });
 * const program = await backend.compile({
 *   name: "running total",
 *   inputs: { x: { shape: [2] } },
 *   state,
 *   step: ({ x }, { total }) => {
 *     const next = tf.add(total, x);
 *     return { outputs: { length: tf.norm(next) }, updates: { total: next } };
 *   },
 * });
 * const { length } = await program.run({ x: Float32Array.of(3, 4) });
 * console.log(length.data[0], (await state.read()).total.data);
 * await program.dispose();
 * state.dispose();
 * ```
 */
export interface Computation {
  /** Names it in errors. */
  name: string;
  inputs: Record<string, TensorSpec>;
  /** Weights that never change, which a backend may fold and repack. */
  constants?: Record<string, TensorData>;
  state?: State;
  /**
   * A promise that `step` and `constants` are the same whenever this, the name and the inputs are. A backend may then
   * reuse what another process compiled, and touch neither.
   */
  key?: string;
  /** `weights` holds the constants and the state. It may be called only once, so it must not read tensor values. */
  step(inputs: Tensors, weights: Tensors): StepResult;
}

/** A compiled computation. */
export interface Program {
  /** Inputs are read before the promise settles, and the outputs are the caller's. Calls may overlap. */
  run(inputs: Record<string, Values>): Promise<Record<string, TensorData>>;
  dispose(): Promise<void>;
}

/** A port of an ONNX file. A dimension that the file leaves open is null. */
export interface OnnxPort {
  name: string;
  shape: readonly (number | null)[];
}

/** A third party's ONNX file, loaded by a backend. */
export interface OnnxProgram {
  inputs: readonly OnnxPort[];
  outputs: readonly OnnxPort[];
  run(inputs: Record<string, TensorData>): Promise<Record<string, TensorData>>;
  dispose(): Promise<void>;
}

/** What compiles and runs computations: ONNX Runtime, WASM, WebGL, CUDA or your own. */
export interface Backend {
  readonly name: string;
  /** Set if it may compute in 8 bits. Results then agree to the last digits only where this is the same. */
  readonly rounding?: string;
  createState(values: Record<string, TensorData>): State;
  compile(computation: Computation): Promise<Program>;
  /**
   * Loads a third party's ONNX file. Not every backend can. The weights must be inside the file. One that is cut short
   * or not ONNX fails with `MODEL_DAMAGED`.
   */
  loadOnnx?(file: Uint8Array): Promise<OnnxProgram>;
}
