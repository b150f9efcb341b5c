// The options of an engine that are the same on every platform.

import type { Detector, SearchMode } from "@rrnn/align-rotate";
import { SEARCH } from "@rrnn/align-rotate/internal";
import type { Backend } from "@rrnn/core";
import type { Head } from "@rrnn/core/contracts";
import { RrnnError } from "@rrnn/core/errors";
import { checkOptions, is } from "@rrnn/core/internal";
import type { Embedder } from "@rrnn/models";
import type { ModelChoice } from "@rrnn/models/internal-manifest";

export interface SharedOptions {
  /** A built-in model's name or space, the path or URL of a manifest, or a manifest. Default: rrnn-2. */
  model?: ModelChoice;
  /** Default: auto. */
  search?: SearchMode;
  /**
   * The most workers to start; 0 computes on the calling thread. Default: one a core in Node; in a browser 2, or 1
   * on a GPU. They start as work queues up, or in a browser after the first photo, and each holds its own copy of the
   * networks. In Node, memory and a container's CPU quota lower the default, and up to four workers share the work on
   * photos that keep coming one at a time.
   */
  workers?: number;
  /**
   * How many calls may wait, beyond four for each worker. Default: 20,000. Past that, or in Node when the waiting
   * photos fill half of the memory, a call fails at once with `QUEUE_FULL`. Batches, enrolment and video never do.
   */
  maxQueue?: number;
}

const VECTORS = { id: is.text, dimensions: is.count };

/** The parts that may be given as code, by the method that shows it. */
const CODE = {
  backend: ["compile", is.objectWith<Backend>({ name: is.text, createState: is.callback, compile: is.callback })],
  detector: ["detect", is.objectWith<Detector>({ viewSize: is.count, smallestFace: is.positive, detect: is.callback })],
  embedder: ["embed", is.objectWith<Embedder>({ ...VECTORS, embed: is.callback })],
  head: ["apply", is.objectWith<Head>({ ...VECTORS, apply: is.callback })],
} as const;

/** What a platform takes for each part beside code, and its other options. */
export type PlatformFields = Record<keyof typeof CODE, is.Schema> & is.Fields;

/** Gives whether the options are plain data, which a worker can be sent. */
export function checkEngineOptions(caller: string, options: SharedOptions, own: PlatformFields): boolean {
  const parts = Object.entries(CODE);
  const forms = parts.map(([name, [method, code]]) => [
    name,
    is.depending<unknown>((value) => (method in value ? code : own[name])),
  ]);
  const shared = { model: is.anything, search: SEARCH, workers: is.whole(0), maxQueue: is.whole(0) };
  checkOptions(caller, options, { ...shared, ...own, ...Object.fromEntries(forms) });
  const [code] = parts.find(([name, [method]]) => method in Object(Reflect.get(options, name))) ?? [];
  if (!code || !options.workers) return !code;
  const message = `The ${code} is given as an object, which cannot go to a worker. Leave out "workers".`;
  throw new RrnnError("INVALID_ARGUMENT", message);
}
