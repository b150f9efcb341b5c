// Loads the networks on this thread.

import type { Backend } from "@rrnn/core";
import type { Embedder } from "@rrnn/models";
import { loadHeadFile, loadParts, type ModelSource } from "@rrnn/models/internal";
import { createPipeline } from "@rrnn/recognizer";
import type { LoadedPipeline } from "@rrnn/recognizer/internal";
import { chooseBackends } from "../backends/choose";
import { decodePhoto } from "../media/decode";
import type { ReadFile } from "./downloads";
import type { Setup } from "./options";
import { warmedUp } from "./warm-up";

async function loadFrom(source: ModelSource & Pick<Setup, "urls">, options: Setup): Promise<LoadedPipeline> {
  const { backend, read, urls } = source;
  const { detector, embedder } = options;
  const given = options.head === "builtin:pose" ? await read(new URL(urls.pose)) : options.head;
  const head = given instanceof Uint8Array ? (base: Embedder) => loadHeadFile(given, backend, base) : given;
  const parts = await loadParts(source, { detector, embedder, head });
  try {
    const pipeline = createPipeline({ ...parts, decode: decodePhoto, search: options.search });
    return await warmedUp({ pipeline, backend: backend.name, dispose: parts.dispose }, parts);
  } catch (error) {
    await parts.dispose();
    throw error;
  }
}

export async function load(options: Setup, read: ReadFile, share?: ModelSource["share"]): Promise<LoadedPipeline> {
  const { model, urls, wasmUrl } = options;
  const backends: Iterable<Backend> | AsyncIterable<Backend> =
    typeof options.backend === "object" ? [options.backend] : chooseBackends(options.backend, wasmUrl);
  let failure: unknown;
  for await (const backend of backends) {
    try {
      return await loadFrom({ share, model, backend, read, urls }, options);
    } catch (error) {
      // A GPU that passed the probe may yet lack the memory for the real networks.
      failure = error;
    }
  }
  throw failure;
}
