import { dirname, extname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { type Backend, checkChoice } from "@rrnn/core";
import type { EmbeddingModel } from "@rrnn/core/contracts";
import { checkOptionNames, RrnnError } from "@rrnn/core/errors";
import {
  type Embedder,
  type LoadedHead,
  loadHeadFile,
  nn4Embedder,
  type OwnDetector,
  onnxEmbedder,
  type TfjsFiles,
  tfjsEmbedder,
  weightUrls,
  yunetDetector,
} from "@rrnn/models";
import { loadModelFile, parseJsonObject, readModelBytes } from "./files";
import type { DetectorSpec, EmbedderSpec } from "./specs";

export async function loadDetector(spec: DetectorSpec, backend: Backend): Promise<OwnDetector> {
  checkOptionNames("A detector", spec, ["file", "preset"]);
  checkChoice("A detector's preset", spec.preset ?? "yunet", ["yunet"]);
  return loadModelFile(spec.file, (bytes) => yunetDetector(bytes, backend));
}

function loadFromSpec({ file, ...description }: EmbedderSpec, backend: Backend, nested: boolean): Promise<Embedder> {
  const described = Object.values(description).some((value) => value !== undefined);
  return loadModelFile(file, (bytes) => {
    const extension = extname(file).toLowerCase();
    if (extension !== ".json") {
      return described || extension === ".onnx"
        ? onnxEmbedder(bytes, description, backend)
        : nn4Embedder(bytes, backend);
    }
    const json = parseJsonObject(bytes);
    const beside = (path: string): string => resolve(dirname(file), path);
    if ("modelTopology" in json) {
      const model = json as unknown as TfjsFiles["model"];
      return tfjsEmbedder({ model, readWeights: (path) => readModelBytes(beside(path)) }, description, backend);
    }
    if (nested || typeof json.file !== "string") {
      throw new RrnnError("MODEL_MISMATCH", 'It is neither a tfjs model nor a description whose "file" names a model.');
    }
    return loadFromSpec({ ...json, ...description, file: beside(json.file) }, backend, true);
  });
}

export function loadEmbedder(spec: EmbedderSpec, backend: Backend): Promise<Embedder> {
  return loadFromSpec(spec, backend, false);
}

/** Loads what `rrnn train pose` or `rrnn train embedding` wrote, or the shipped "builtin:pose". */
export function loadHead(file: string, backend: Backend, base: EmbeddingModel): Promise<LoadedHead> {
  const path = file === "builtin:pose" ? fileURLToPath(weightUrls().pose) : file;
  return loadModelFile(path, (bytes) => loadHeadFile(bytes, backend, base));
}
