// Loads the networks that options name, on this thread.

import { readFile } from "node:fs/promises";
import { loadParts, type ModelSource } from "@rrnn/models/internal";
import { createPipeline } from "@rrnn/recognizer";
import type { LoadedPipeline } from "@rrnn/recognizer/internal";
import { createBackend } from "../backends/create";
import { defaultCacheFolder } from "../cache/index";
import { loadDetector, loadEmbedder, loadHead } from "../own/load";
import { decodePhoto } from "../photos/decode";
import type { Setup } from "./options";

export async function load(options: Setup, threads: number, share?: ModelSource["share"]): Promise<LoadedPipeline> {
  const { cache = defaultCacheFolder() } = options;
  const backend =
    typeof options.backend === "object" ? options.backend : await createBackend(options.backend, { threads, cache });
  const { model, detector, embedder, head } = options;
  const parts = await loadParts(
    { model, backend, share, read: (file) => readFile(file) },
    {
      detector: !detector || "detect" in detector ? detector : () => loadDetector(detector, backend),
      embedder: !embedder || "embed" in embedder ? embedder : () => loadEmbedder(embedder, backend),
      head: typeof head === "string" ? (base) => loadHead(head, backend, base) : head,
    },
  );
  const pipeline = createPipeline({ ...parts, decode: decodePhoto, search: options.search });
  return { pipeline, backend: backend.name, dispose: parts.dispose };
}
