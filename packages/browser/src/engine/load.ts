// Fetches and loads the networks on this thread.

import type { Backend } from "@rrnn/core";
import {
  loadHeadFile,
  loadPretrainedDetector,
  loadPretrainedEmbedder,
  loadPretrainedLandmarker,
  type ModelSource,
} from "@rrnn/models";
import { createPipeline, type Pipeline } from "@rrnn/recognizer";
import { chooseBackends } from "../backends/choose";
import { fetchFile } from "../files";
import { decodePhoto, type PortablePhoto } from "../media/decode";
import type { Setup } from "./messages";
import type { EngineOptions } from "./options";
import { isWorthWarming, warmUp } from "./warm-up";

export interface LoadedPipeline {
  pipeline: Pipeline<PortablePhoto>;
  backend: string;
  /** Frees what was loaded here. Objects that the user passed in stay theirs. */
  dispose(): Promise<void>;
}

async function loadFrom(source: Required<ModelSource>, options: EngineOptions): Promise<LoadedPipeline> {
  const owned: { dispose?(): unknown }[] = [];
  const own = async <Part extends object>(loading: Promise<Part>): Promise<Part> => {
    owned.push(await loading);
    return loading;
  };
  const dispose = async (): Promise<void> => {
    for (const part of owned.splice(0)) await part.dispose?.();
  };
  try {
    const [detector, landmarker, embedder] = await Promise.all([
      options.detector ?? own(loadPretrainedDetector(source)),
      own(loadPretrainedLandmarker(source)),
      options.embedder ?? own(loadPretrainedEmbedder(source)),
    ]);
    const given = options.head === "builtin:pose" ? await source.read(new URL(source.urls.pose)) : options.head;
    const head =
      given instanceof Uint8Array ? await own(loadHeadFile(given, source.backend, embedder)) : given && { head: given };
    if (await isWorthWarming(source.backend.name)) await warmUp(detector, landmarker, embedder);
    const parts = { decode: decodePhoto, detector, landmarker, embedder, head, search: options.search };
    return { pipeline: createPipeline(parts), backend: source.backend.name, dispose };
  } catch (error) {
    await dispose();
    throw error;
  }
}

export async function loadPipeline({ options, weightUrls: urls, wasmUrl }: Setup): Promise<LoadedPipeline> {
  const files = new Map<string, Promise<Uint8Array>>();
  const read = (url: URL | string): Promise<Uint8Array> => {
    const file = files.get(String(url)) ?? fetchFile(url);
    files.set(String(url), file);
    return file;
  };
  // The weights download while the backend starts. Whoever reads one reports its failure.
  const { pose: _onRequest, ...usual } = urls;
  if (!options.detector && !options.embedder) for (const url of Object.values(usual)) read(url).catch(() => {});

  const backends: Iterable<Backend> | AsyncIterable<Backend> =
    typeof options.backend === "object" ? [options.backend] : chooseBackends(options.backend, wasmUrl);
  let failure: unknown;
  for await (const backend of backends) {
    try {
      return await loadFrom({ backend, read, urls }, options);
    } catch (error) {
      // A GPU that passed the probe may yet lack the memory for the real networks.
      failure = error;
    }
  }
  throw failure;
}
