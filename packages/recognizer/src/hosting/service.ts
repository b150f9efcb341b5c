// What a worker does for the scheduler, and the messages by which it is asked. The calling thread can do the same.

import { type Image, Picture } from "@rrnn/align-rotate";
import { type ErrorInfo, RrnnError, toErrorInfo } from "@rrnn/core/errors";
import { type BirpcReturn, createBirpc } from "birpc";
import type { Pipeline } from "../pixels/pipeline";
import type { PipelineCall } from "./host";
import { type Lender, Sharing } from "./sharing";

export interface LoadedPipeline {
  pipeline: Pipeline<never>;
  backend: string;
  /** Frees what was loaded. Objects that the user passed in stay theirs. */
  dispose(): Promise<void>;
}

/** The cores that a call may use: as threads of the backend, and as other workers that take some of its runs. */
export interface Cores {
  threads: number;
  helpers: number;
}

export type Loader<Setup> = (setup: Setup, threads: number, share?: Sharing["share"]) => Promise<LoadedPipeline>;

export interface Service {
  configure(setup: unknown): void;
  /** The answer to `info` also names the `backend`. */
  run(call: PipelineCall, cores: Cores): Promise<unknown>;
  /** Makes some of another worker's runs, on networks that are loaded. */
  help: Lender;
  release(held: number): void;
}

/** One end of a channel between two threads. */
export interface Port {
  post(message: unknown, transfer: never[]): void;
  listen(receive: (message: unknown) => void): void;
}

/** Passes for plain pixels, and keeps its reductions from one call to the next. */
class HeldPicture extends Picture implements Image {
  readonly data = this.image.data;
}

export function createService<Setup>(load: Loader<Setup>, sharing?: Sharing): Service & { dispose(): Promise<void> } {
  // A session's thread count is fixed, so there are networks for each count that is asked for.
  const loaded = new Map<number, Promise<LoadedPipeline>>();
  const pictures = new Map<number, HeldPicture>();
  let setup: unknown;
  return {
    configure(given) {
      setup = given;
    },
    async run({ method, args, held }, { threads, helpers }) {
      if (sharing) sharing.helpers = helpers;
      if (held !== undefined && !pictures.has(held)) pictures.set(held, new HeldPicture(args[0] as Image));
      const given = held === undefined ? args : [pictures.get(held), ...args.slice(1)];
      const loading = loaded.get(threads) ?? load(setup as Setup, threads, sharing?.share);
      loaded.set(threads, loading);
      loading.catch(() => loaded.delete(threads));
      const { pipeline, backend } = await loading;
      const result = await Reflect.apply(pipeline[method], pipeline, given);
      return method === "info" ? { ...result, backend } : result;
    },
    help: async (runs) => sharing && Promise.all(runs.map(sharing.runHere)),
    release: (held) => void pictures.delete(held),
    async dispose() {
      for (const loading of loaded.values()) await (await loading).dispose();
    },
  };
}

/** Answers the other end from `local`, and gives the other end's service. */
export function connect(port: Port, local: Partial<Service> = {}): BirpcReturn<Service, Partial<Service>> {
  return createBirpc<Service, Partial<Service>>(local, {
    post: (message) => port.post(message, message.a?.[0]?.transfer ?? []),
    on: (receive) => void port.listen(receive),
    // A large photo on a slow device may take any time. A worker that dies is noticed by its port.
    timeout: -1,
    // An error loses its code when it is cloned.
    serialize: (message) => (message.e ? { ...message, e: toErrorInfo(message.e) } : message),
    deserialize(message) {
      const info: ErrorInfo | undefined = message.e;
      return info ? { ...message, e: new RrnnError(info.code, info.message, info) } : message;
    },
  });
}

/** All that a worker's entry has to call. */
export function serve<Setup>(port: Port, loader: Loader<Setup>, soon: (work: () => void) => void): void {
  const scheduler = connect(port, createService(loader, new Sharing((runs) => scheduler.help(runs), soon)));
}
