// Updates large matrices after the rest of a run, a block of rows at a time. Temporaries then stay in the cache, and
// new rows can replace the old ones, since whatever reads those, or can fail on an input, is done.

import { sizeOf } from "@rrnn/core/internal";
import type { Tensor } from "onnxruntime-node";
import { encodeModel, type Graph } from "./graph/encode";
import { BLOCK, type RowGraph, splitUpdates } from "./graph/split";
import type { Value } from "./graph/value";
import { runInPlace, stopOutput } from "./in-place";
import type { Recording } from "./recorder";
import type { Runtime, Session } from "./runtime";
import type { OnnxState } from "./state";

/** The matrices of one shape. */
interface Part {
  session: Session;
  shape: readonly number[];
  /** `from` is a name in the state, or what the main graph hands over. */
  inputs: { from: string | Float32Array; shape: readonly number[]; byRows: boolean }[];
  updates: { name: string; overwrites: boolean }[];
}

export class LateUpdates {
  /** Where the main graph writes what the parts need of it, by port. */
  readonly handed: Record<string, Tensor> = {};
  private readonly parts: Part[] = [];

  constructor(
    private readonly runtime: Runtime,
    private readonly stopMessage: string,
  ) {}

  /** Takes the updates that it can out of `recording`, and returns the outputs that the main graph needs instead. */
  async takeFrom(recording: Recording, name: string): Promise<Graph["outputs"]> {
    const stateNames = new Map(Object.entries(recording.state).map(([name, value]) => [value, name]));
    const outputs: Graph["outputs"] = [];
    const handOver = (source: Value): Float32Array => {
      const [port, array] = [`late:${outputs.length}`, new Float32Array(sizeOf(source.shape))];
      this.handed[port] = new this.runtime.library.Tensor(array, source.shape);
      outputs.push([port, source]);
      return array;
    };
    for (const graph of splitUpdates(recording)) {
      this.parts.push({
        session: await this.runtime.open(encodePart(graph, name), `${name} updates`),
        shape: graph.shape,
        inputs: graph.inputs.map(({ source, byRows }) => ({
          from: stateNames.get(source) ?? handOver(source),
          shape: source.shape,
          byRows,
        })),
        updates: graph.updates.map(({ name, overwrites }) => ({ name, overwrites })),
      });
      for (const update of graph.updates) delete recording.updates[update.name];
    }
    return outputs;
  }

  async run(state: OnnxState): Promise<void> {
    const { Tensor } = this.runtime.library;
    const current = (name: string): Float32Array => state.currentOf(name) as Float32Array;
    for (const { session, shape, inputs, updates } of this.parts) {
      const targets = updates.map(({ name, overwrites }) => (overwrites ? current(name) : state.spareOf(name)));
      const step = Math.ceil(shape[0] / Math.ceil(sizeOf(shape) / BLOCK));
      for (let first = 0; first < shape[0]; first += step) {
        const rows = Math.min(step, shape[0] - first);
        const block = (array: Float32Array, width: number): Tensor =>
          new Tensor(array.subarray(first * width, (first + rows) * width), [rows, width]);
        const feeds = inputs.map(({ from, shape, byRows }, at) => {
          const array = typeof from === "string" ? current(from) : from;
          return [`in:${at}`, byRows ? block(array, shape[1]) : new Tensor(array, shape)];
        });
        const results = targets.map((target, at) => [`out:${at}`, block(target, shape[1])]);
        await runInPlace(session, Object.fromEntries(feeds), Object.fromEntries(results), this.stopMessage);
      }
      for (const [at, { name }] of updates.entries()) state.update(name, targets[at]);
    }
  }

  async close(): Promise<void> {
    for (const { session } of this.parts) await this.runtime.close(session);
  }
}

function encodePart({ inputs, updates }: RowGraph, name: string): Uint8Array {
  return encodeModel({
    name,
    inputs: inputs.map(({ port }, at) => [`in:${at}`, port]),
    outputs: [stopOutput(), ...updates.map(({ value }, at): [string, Value] => [`out:${at}`, value])],
  });
}
