import { availableParallelism, totalmem } from "node:os";
import { type Manifest, resolveModel } from "@rrnn/models/internal-manifest";
import { type Engine, type Recognizer, createRecognizer as recognizerOn } from "@rrnn/recognizer";
import { checkEngineOptions, copyPhoto, startEngine } from "@rrnn/recognizer/internal";
import { tellOfFallback } from "../backends/fallback";
import { MANIFEST_FILES } from "../own/files";
import { isBlob, type PhotoInput, readBlob } from "../photos/decode";
import { shownPath } from "../photos/files";
import { readVideo } from "../video/read";
import { type EngineOptions, NODE_FIELDS, type Setup } from "./options";
import { spawnWorker } from "./port";

/** Our networks are too small to gain from more cores than this on one photo. */
const MOST_CORES_A_PHOTO = 4;
/** What a worker needs at most, for its networks and two large photos. */
const WORKER_BYTES = 800e6;

const hasOnlyOurNetworks = ({ detector, embedder }: Manifest): boolean => !("preset" in detector || "file" in embedder);

async function start(caller: string, options: EngineOptions): Promise<Engine<PhotoInput>> {
  const portable = checkEngineOptions(caller, options, NODE_FIELDS);
  const memory = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  const cores = availableParallelism();
  const fitting = Math.max(1, Math.min(cores, Math.floor(memory / WORKER_BYTES)));
  const model = await resolveModel(options.model, MANIFEST_FILES);
  const { backend, ...engine } = await startEngine<PhotoInput, Setup>(
    { ...options, model },
    {
      workers: options.workers ?? (portable ? fitting : 0),
      soloCores: Math.min(options.workers || cores, MOST_CORES_A_PHOTO),
      // Threads take longer to wake than a layer of our own networks takes to run.
      prefersThreads: Boolean(options.detector || options.embedder) || !hasOnlyOurNetworks(model),
      maxQueueBytes: memory / 2,
      spawn: spawnWorker,
      soon: setImmediate,
      load: async (...rest) => (await import("./load")).load(...rest),
      label: (input) => (typeof input === "string" ? shownPath(input) : undefined),
      capture: async (input, ...rest) => copyPhoto(isBlob(input) ? await readBlob(input) : input, ...rest),
    },
  );
  if (backend === "wasm" && options.backend === undefined) tellOfFallback();
  return engine;
}

/** The part of a recognizer that works on pixels, for those who want features and no gallery. */
export function createEngine(options: EngineOptions = {}): Promise<Engine<PhotoInput>> {
  return start("createEngine", options);
}

/** Starts a recognizer, with its networks in worker threads unless the options say otherwise. */
export async function createRecognizer(options: EngineOptions = {}): Promise<Recognizer<PhotoInput>> {
  return recognizerOn(await start("createRecognizer", options), (input, read) => readVideo(input as string, read));
}
