// Runs tfjs code on a backend of our choice without the app ever seeing its active backend change.
// `tf.setBackend` cannot do that: it is global, asynchronous, and has no way back to "none chosen yet".

import * as tf from "@tensorflow/tfjs-core";
import { messageOf, RrnnError } from "../errors";

/** The fields of the tfjs 4 engine that `setBackend` writes. */
interface ActiveBackend {
  backendName: string | undefined;
  backendInstance: tf.KernelBackend | undefined;
  pendingBackendInit: Promise<boolean> | null | undefined;
}

function activeBackend(): ActiveBackend {
  return tf.engine() as unknown as ActiveBackend;
}

/** Runs synchronous `work`, and undoes any change of the active backend that it makes. */
export function keepingActiveBackend<T>(work: () => T): T {
  const { backendName, backendInstance, pendingBackendInit } = activeBackend();
  try {
    return work();
  } finally {
    Object.assign(activeBackend(), { backendName, backendInstance, pendingBackendInit });
  }
}

/** Runs synchronous `work` on the kernels registered under `name`, and frees every tensor that it does not keep. */
export function inTfjsScope<T>(name: string, instance: tf.KernelBackend, work: () => T): T {
  return keepingActiveBackend(() => {
    Object.assign(activeBackend(), { backendName: name, backendInstance: instance, pendingBackendInit: null });
    const engine = tf.engine();
    engine.startScope();
    try {
      return work();
    } catch (error) {
      // tfjs frees what it saved for the backward pass only when that pass completes.
      if (engine.state.gradientDepth === 0) {
        for (const node of engine.state.activeTape?.splice(0) ?? []) tf.dispose(node.saved);
      }
      throw error;
    } finally {
      engine.endScope();
    }
  });
}

const starting = new Map<string, Promise<void>>();

async function start(name: string): Promise<void> {
  const factory = tf.findBackendFactory(name);
  if (!factory) {
    throw new RrnnError("BACKEND_UNAVAILABLE", `No tfjs backend "${name}" is registered. Import its package first.`);
  }
  const { registry } = tf.engine();
  await activeBackend().pendingBackendInit;
  if (!registry[name]) {
    try {
      const instance = await factory();
      registry[name] ??= instance;
    } catch (cause) {
      // The WASM backend rejects with a plain object.
      const reason = messageOf((cause as Error | undefined)?.message ?? cause);
      throw new RrnnError("BACKEND_UNAVAILABLE", `The tfjs backend "${name}" could not start: ${reason}`, { cause });
    }
  }
  for (const kernel of tf.getKernelsForBackend(name)) kernel.setupFunc?.(registry[name]);
}

/** Starts a registered tfjs backend without making it the active one. */
export function startTfjsBackend(name: string): Promise<void> {
  const started = starting.get(name) ?? start(name).finally(() => starting.delete(name));
  starting.set(name, started);
  return started;
}
