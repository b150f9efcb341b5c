// onnxruntime-node lets a run write into arrays that we give it, but then copies each of them into a new array to
// return. In training, that is a copy of every weight at every step. It converts outputs in order, after the run,
// and throws at one that is not a tensor. So an empty sequence as the first output ends the call before any copying.

import { messageOf } from "@rrnn/core/errors";
import type { Tensor } from "onnxruntime-node";
import { encodeModel } from "./graph/encode";
import { apply, map, type Value } from "./graph/value";
import type { Runtime, Session } from "./runtime";

const STOP = "stop";

export function stopOutput(): [string, Value] {
  return [STOP, apply("SequenceEmpty", [], [], {}, "sequence")];
}

/** Runs a graph that has the stop output, into the arrays of `results`. */
export async function runInPlace(
  session: Session,
  feeds: Record<string, Tensor>,
  results: Record<string, Tensor>,
  stopMessage: string,
): Promise<void> {
  await session.run(feeds, { [STOP]: null, ...results }).catch((error: unknown) => {
    if (messageOf(error) !== stopMessage) throw error;
  });
}

/**
 * Tries that on a tiny graph, and returns the message that means "finished, and copied nothing". Undefined if this
 * version behaves in any other way, and then the copies are used.
 */
export async function findStopMessage(runtime: Runtime): Promise<string | undefined> {
  if (runtime.provider !== "cpu") return undefined;
  const { Tensor } = runtime.library;
  const x: Value = { shape: [1], dtype: "float32" };
  const model = encodeModel({ name: "probe", inputs: [["x", x]], outputs: [stopOutput(), ["y", map("Neg", x)]] });
  const session = await runtime.openProbe(model).catch(() => undefined);
  const y = new Float32Array(1);
  try {
    await session?.run({ x: new Tensor(Float32Array.of(1), [1]) }, { [STOP]: null, y: new Tensor(y, [1]) });
    return undefined;
  } catch (error) {
    return y[0] === -1 ? messageOf(error) : undefined;
  } finally {
    await session?.release();
  }
}
