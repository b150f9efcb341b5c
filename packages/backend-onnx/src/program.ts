// Records a computation once, and runs the graph.

import type { Computation, Program, TensorData, Values } from "@rrnn/core";
import { checkComputation, checkInputs, closedError, foreignStateError } from "@rrnn/core/backend-kit";
import { messageOf, RrnnError } from "@rrnn/core/errors";
import { mapValues, sizeOf } from "@rrnn/core/internal";
import type { Tensor } from "onnxruntime-node";
import { type GraphCache, type OpenGraph, openCached } from "./cache";
import { keepBlocked } from "./graph/blocked";
import { encodeModel, type Graph } from "./graph/encode";
import type { Value } from "./graph/value";
import { findStopMessage, STOP, stopOutput } from "./in-place";
import { type Recording, record } from "./recorder";
import { type Runtime, runtimeMessage, type Session } from "./runtime";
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
    private readonly session: Session,
    private readonly signature: Pick<Computation, "name" | "inputs">,
    private readonly ends: Recording,
    private readonly state: OnnxState,
    private readonly stopMessage: string | undefined,
  ) {}

  async run(inputs: Record<string, Values>): Promise<Record<string, TensorData>> {
    if (this.closing) throw closedError(`The program ${this.signature.name}`);
    checkInputs(this.signature, inputs);
    this.state.checkOpen();
    const given = { ...inputs };
    return this.state.queue(() => this.runNow(given));
  }

  dispose(): Promise<void> {
    this.closing ??= this.state.queue(() =>
      // What a session left on the GPU must not outlive it.
      this.state.recall().finally(() => this.runtime.close(this.session)),
    );
    return this.closing;
  }

  private tensors(
    role: keyof Recording,
    find: (name: string, value: Value) => Values | Tensor,
  ): Record<string, Tensor> {
    const { Tensor } = this.runtime.library;
    const entries = Object.entries(this.ends[role]).map(([name, value]) => {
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
    let results: Record<string, Tensor>;
    try {
      const feeds = {
        ...this.tensors("inputs", (name) => inputs[name]),
        ...this.tensors("state", (name) => state.currentOf(name)),
      };
      results = await (this.stopMessage === undefined ? this.session.run(feeds) : this.runInPlace(feeds));
    } catch (cause) {
      const message = `${this.signature.name} failed on the ${this.runtime.name} backend: ${runtimeMessage(cause)}`;
      throw new RrnnError("INVALID_ARGUMENT", message, { cause });
    }
    for (const name of Object.keys(this.ends.updates)) {
      const tensor = results[`updates:${name}`];
      state.update(name, tensor.location === "cpu" ? (tensor.data as Float32Array) : tensor);
    }
    return mapValues(this.ends.outputs, ({ shape }, name) => ({
      shape: [...shape],
      data: results[`outputs:${name}`].data as Float32Array,
    }));
  }

  private async runInPlace(feeds: Record<string, Tensor>): Promise<Record<string, Tensor>> {
    const results = {
      ...this.tensors("outputs", (_, { shape }) => new Float32Array(sizeOf(shape))),
      ...this.tensors("updates", (name) => this.state.spareOf(name)),
    };
    await this.session.run(feeds, { [STOP]: null, ...results }).catch((error: unknown) => {
      if (messageOf(error) !== this.stopMessage) throw error;
    });
    return results;
  }
}

export async function compile(runtime: Runtime, computation: Computation, cache?: GraphCache): Promise<Program> {
  const { name, inputs, key, state = new OnnxState(runtime, {}) } = computation;
  if (!(state instanceof OnnxState) || state.runtime.provider !== runtime.provider)
    throw foreignStateError(name, runtime.name);
  const build = async (saveAt?: string): Promise<OpenGraph> => {
    checkComputation(computation, state.shapes);
    const recording = record(computation, state.shapes);
    if (runtime.provider === "cpu" && process.arch === "x64") keepBlocked(Object.values(recording.outputs));
    const updates = ports("updates", recording);
    const stopMessage = updates.length > 0 ? await findStopMessage(runtime) : undefined;
    const model = encodeModel({
      name,
      inputs: [...ports("inputs", recording), ...ports("state", recording)],
      outputs: [...(stopMessage === undefined ? [] : [stopOutput()]), ...ports("outputs", recording), ...updates],
    });
    try {
      const kept = updates.map(([port]) => port);
      return { session: await runtime.open(model, name, { saveAt, kept }), ends: withoutGraph(recording), stopMessage };
    } catch (cause) {
      throw new RrnnError("UNSUPPORTED_OP", `ONNX Runtime cannot run ${name}: ${runtimeMessage(cause)}`, { cause });
    }
  };
  const isKept = cache && key !== undefined && !computation.state;
  const { session, ends, stopMessage } = await (isKept ? openCached(runtime, cache, computation, build) : build());
  return new OnnxRun(runtime, session, { name, inputs }, ends, state, stopMessage);
}
