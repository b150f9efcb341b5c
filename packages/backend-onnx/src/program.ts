// Records a computation once, and runs the graph.

import type { Computation, Program, TensorData, Values } from "@rrnn/core";
import { checkComputation, checkInputs, closedError, foreignStateError } from "@rrnn/core/backend-kit";
import { RrnnError } from "@rrnn/core/errors";
import { mapValues, sizeOf } from "@rrnn/core/internal";
import type { Tensor } from "onnxruntime-node";
import { type GraphCache, type OpenGraph, openCached } from "./cache";
import { mayUseEightBits } from "./eight-bit-probe";
import { keepBlocked } from "./graph/blocked";
import { useEightBits } from "./graph/eight-bit";
import { encodeModel, type Graph } from "./graph/encode";
import { fuseProducts } from "./graph/fuse";
import type { Value } from "./graph/value";
import { findStopMessage, runInPlace, stopOutput } from "./in-place";
import { LateUpdates } from "./late-updates";
import { type Recording, record } from "./recorder";
import { type Runtime, runtimeMessage } from "./runtime";
import { OnnxState } from "./state";

/** Ports are prefixed with their role, as an input, an output and a weight may share a name. */
function ports(role: keyof Recording, recording: Recording): Graph["inputs"] {
  return Object.entries(recording[role]).map(([name, value]) => [`${role}:${name}`, value]);
}

/** Keeps the shapes only, so that the graph and its constants can be collected. */
function withoutGraph(recording: Recording): Recording {
  const strip = (values: Record<string, Value>): Record<string, Value> =>
    mapValues(values, ({ shape, dtype }) => ({ shape, dtype }));
  return mapValues(recording, strip) as Recording;
}

class OnnxRun implements Program {
  private closing: Promise<void> | undefined;

  constructor(
    private readonly runtime: Runtime,
    private readonly signature: Pick<Computation, "name" | "inputs">,
    private readonly state: OnnxState,
    private readonly graph: OpenGraph,
  ) {}

  async run(inputs: Record<string, Values>): Promise<Record<string, TensorData>> {
    if (this.closing) throw closedError(`The program ${this.signature.name}`);
    checkInputs(this.signature, inputs);
    this.state.checkOpen();
    const given = { ...inputs };
    return this.state.queue(() => this.runNow(given));
  }

  dispose(): Promise<void> {
    this.closing ??= this.state.queue(async () => {
      // What a session left on the GPU must not outlive it.
      await this.state.recall().finally(() => this.runtime.close(this.graph.session));
      await this.graph.late?.close();
    });
    return this.closing;
  }

  private tensors(
    role: keyof Recording,
    find: (name: string, value: Value) => Values | Tensor,
  ): Record<string, Tensor> {
    const { Tensor } = this.runtime.library;
    const entries = Object.entries(this.graph.ends[role]).map(([name, value]) => {
      const found = find(name, value);
      const isArray = ArrayBuffer.isView(found);
      return [
        `${role}:${name}`,
        isArray ? new Tensor(value.dtype as "float32", found as Float32Array, value.shape) : found,
      ];
    });
    return Object.fromEntries(entries);
  }

  private async runNow(inputs: Record<string, Values>): Promise<Record<string, TensorData>> {
    const { state } = this;
    const { session, ends, stopMessage } = this.graph;
    let results: Record<string, Tensor>;
    try {
      const feeds = {
        ...this.tensors("inputs", (name) => inputs[name]),
        ...this.tensors("state", (name) => state.currentOf(name)),
      };
      results = await (stopMessage === undefined ? session.run(feeds) : this.runIntoState(feeds, stopMessage));
    } catch (cause) {
      const message = `${this.signature.name} failed on the ${this.runtime.name} backend: ${runtimeMessage(cause)}`;
      throw new RrnnError("INVALID_ARGUMENT", message, { cause });
    }
    for (const name of Object.keys(ends.updates)) {
      const tensor = results[`updates:${name}`];
      state.update(name, tensor.location === "cpu" ? (tensor.data as Float32Array) : tensor);
    }
    return mapValues(ends.outputs, ({ shape }, name) => ({
      shape: [...shape],
      data: results[`outputs:${name}`].data as Float32Array,
    }));
  }

  private async runIntoState(feeds: Record<string, Tensor>, stopMessage: string): Promise<Record<string, Tensor>> {
    const { session, late } = this.graph;
    const results = {
      ...this.tensors("outputs", (_, { shape }) => new Float32Array(sizeOf(shape))),
      ...this.tensors("updates", (name) => this.state.spareOf(name)),
      ...late?.handed,
    };
    await runInPlace(session, feeds, results, stopMessage);
    await late?.run(this.state);
    return results;
  }
}

export async function compile(runtime: Runtime, computation: Computation, cache?: GraphCache): Promise<Program> {
  const { name, inputs, key, state = new OnnxState(runtime, {}) } = computation;
  if (!(state instanceof OnnxState) || state.runtime.provider !== runtime.provider)
    throw foreignStateError(name, runtime.name);
  const build = async (saveAt?: string): Promise<OpenGraph> => {
    checkComputation(computation, state.shapes);
    const { ranges, ...recording } = record(computation, state.shapes);
    if (ranges.size > 0 && (await mayUseEightBits(runtime))) useEightBits(Object.values(recording.outputs), ranges);
    const stopMessage = Object.keys(recording.updates).length > 0 ? await findStopMessage(runtime) : undefined;
    const late = stopMessage === undefined ? undefined : new LateUpdates(runtime, stopMessage);
    try {
      const handed = (await late?.takeFrom(recording, name)) ?? [];
      const updates = ports("updates", recording);
      const results = [...ports("outputs", recording), ...updates, ...handed];
      fuseProducts(results.map(([, value]) => value));
      if (runtime.provider === "cpu" && process.arch === "x64") keepBlocked(Object.values(recording.outputs));
      const model = encodeModel({
        name,
        inputs: [...ports("inputs", recording), ...ports("state", recording)],
        outputs: [...(stopMessage === undefined ? [] : [stopOutput()]), ...results],
      });
      const session = await runtime.open(model, name, { saveAt, kept: updates.map(([port]) => port) });
      return { session, ends: withoutGraph(recording), stopMessage, late };
    } catch (cause) {
      await late?.close();
      throw new RrnnError("UNSUPPORTED_OP", `ONNX Runtime cannot run ${name}: ${runtimeMessage(cause)}`, { cause });
    }
  };
  const isKept = cache && key !== undefined && !computation.state;
  const graph = await (isKept ? openCached(runtime, cache, computation, build) : build());
  return new OnnxRun(runtime, { name, inputs }, state, graph);
}
