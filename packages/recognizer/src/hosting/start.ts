// Starts an engine from what a platform supplies: a way to make a worker, a loader and a decoder.

import { messageOf, RrnnError } from "@rrnn/core/errors";
import type { Engine } from "../engine";
import { createHostedEngine, type PipelineCall, type PipelineHost, refuseUnclonable } from "./host";
import type { SharedOptions } from "./options";
import { type Runner, Scheduler, type SchedulerOptions } from "./scheduler";
import { connect, createService, type Loader, type Port } from "./service";
import type { Lender } from "./sharing";

export interface WorkerPort extends Port, Omit<Runner, "service"> {
  onLost(react: (cause: unknown) => void): void;
}

export interface Platform<Input, Setup>
  extends Pick<PipelineHost<Input>, "label" | "capture" | "snapshot" | "maxQueueBytes">,
    Pick<SchedulerOptions, "soon"> {
  /** 0 computes on the calling thread. */
  workers: number;
  /** Lowers `workers` for a backend. They then all start once the first photo is done, and need no backlog. */
  readyWorkers?(backend: string): number;
  /** How many cores a photo that comes alone may use. Default: as many as there are workers. */
  soloCores?: number;
  /** Whether ONNX Runtime gets those cores as threads, which suits large networks. Otherwise workers share the runs. */
  prefersThreads?: boolean;
  /** Starts a worker whose entry calls `serve`. */
  spawn(): WorkerPort;
  /** For the calling thread. */
  load: Loader<Setup>;
}

function workerRunner(port: WorkerPort, onLost: () => void, help: Lender): Runner {
  const service = connect(port, { help });
  port.onLost((cause) => {
    onLost();
    service.$close(new RrnnError("WORKER_FAILED", `A worker stopped: ${messageOf(cause)}`, { cause }));
    port.stop();
  });
  return { service, setBusy: port.setBusy, stop: port.stop };
}

function ownRunner<Setup>(load: Loader<Setup>): Runner {
  const service = createService(load);
  return { service, stop: service.dispose };
}

export async function startEngine<Input, Setup extends SharedOptions & { backend?: unknown }>(
  given: Setup,
  platform: Platform<Input, Setup>,
): Promise<Engine<Input> & { backend: string }> {
  const { workers, readyWorkers, soloCores = workers || 1, prefersThreads, soon } = platform;
  const soloThreads = prefersThreads || workers === 0 ? soloCores : 1;
  const threads = { solo: soloThreads, shared: soloThreads };
  let setup = given;
  const spawn = (onLost: () => void, lend: Lender): Runner => {
    const runner = workers > 0 ? workerRunner(platform.spawn(), onLost, lend) : ownRunner(platform.load);
    // If the worker dies, its first call says so.
    Promise.resolve(runner.service.configure(setup)).catch(() => {});
    return runner;
  };
  const pool = { size: Math.max(1, workers), threads, helpers: 0, spawn, soon };
  const scheduler = new Scheduler(pool);
  const info = (): Promise<unknown> => scheduler.dispatch({ method: "info", args: [] });
  try {
    // A worker that starts later must get the same, whatever the caller has done to its options by then.
    if (workers > 0) setup = structuredClone(given);
    // The first picks the backend for all.
    const { backend } = (await info()) as { backend: string };
    setup = { ...setup, backend: setup.backend ?? backend };
    if (workers > 0 && backend === "onnx") threads.shared = 1;
    if (readyWorkers && workers > 0) pool.size = Math.min(workers, readyWorkers(backend));
    if (backend === "wasm" || (backend === "onnx" && !prefersThreads))
      pool.helpers = Math.min(soloCores, pool.size) - 1;
    const fillAfter = ({ method }: PipelineCall): void => {
      if (readyWorkers && method !== "info") scheduler.fill();
    };
    const engine = await createHostedEngine({
      ...platform,
      concurrency: Math.max(2, 4 * Math.min(workers, pool.size)),
      maxQueue: setup.maxQueue,
      dispatch: (call, signal) => scheduler.dispatch(call, signal).finally(() => fillAfter(call)),
      release: (held) => scheduler.release(held),
      dispose: () => scheduler.dispose(),
    });
    return { ...engine, backend };
  } catch (error) {
    await scheduler.dispose();
    return refuseUnclonable("An option that names a file", error);
  }
}
