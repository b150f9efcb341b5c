// Keeps optimised graphs between processes, as recording and optimising them is most of a cold start.

import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Computation } from "@rrnn/core";
import type { LateUpdates } from "./late-updates";
import { describeProcessor } from "./processor";
import type { Recording } from "./recorder";
import type { Runtime, Session } from "./runtime";

/** The build fills it in. */
declare const SOURCE_HASH: string;

/** An entry of a `GraphCache`. */
export interface CachedGraph {
  /** All that the graph depends on. An entry with another stamp is replaced, so old versions do not pile up. */
  stamp: string;
  ends: Recording;
  model: Uint8Array;
}

/** It must give back exactly what was written, or nothing. */
export interface GraphCache {
  read(name: string): Promise<CachedGraph | undefined>;
  write(name: string, graph: CachedGraph): Promise<void>;
}

export interface OpenGraph {
  session: Session;
  ends: Recording;
  /** Only of a graph that updates a state, which is never kept. */
  stopMessage?: string;
  late?: LateUpdates;
}

/** `build` is also given a path to save the optimised graph at. A cache that fails costs only time. */
export async function openCached(
  runtime: Runtime,
  cache: GraphCache,
  { name, inputs, key }: Computation,
  build: (saveAt?: string) => Promise<OpenGraph>,
): Promise<OpenGraph> {
  const entry = JSON.stringify([name, inputs]);
  const stamp = JSON.stringify([
    key,
    SOURCE_HASH,
    runtime.eightBit,
    runtime.library.env.versions,
    await describeProcessor(),
  ]);
  const kept = await cache.read(entry).catch(() => undefined);
  const session = kept?.stamp === stamp && (await runtime.openOptimised(kept.model).catch(() => undefined));
  if (kept && session) return { session, ends: kept.ends };

  const scratch = await mkdtemp(join(tmpdir(), "rrnn-graph-")).catch(() => undefined);
  if (scratch === undefined) return build();
  const path = join(scratch, "graph.onnx");
  let built: OpenGraph | undefined;
  try {
    built = await build(path);
    await cache.write(entry, { stamp, ends: built.ends, model: await readFile(path) });
    return built;
  } catch {
    return built ?? (await build());
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
