import { MODELS, resolveModel, weightUrls } from "@rrnn/models/internal-manifest";
import { type Engine, type Recognizer, createRecognizer as recognizerOn } from "@rrnn/recognizer";
import { checkEngineOptions, startEngine } from "@rrnn/recognizer/internal";
import { hasHardwareGpu } from "../backends/adapters";
import { requireBrowser } from "../environment";
import { absoluteUrl, MANIFEST_FILES, wasmUrl } from "../files";
import { copyOf, labelOf, type PhotoInput, withPortable } from "../media/inputs";
import { readVideo } from "../media/video";
import { startDownloads } from "./downloads";
import { BROWSER_FIELDS, type EngineOptions, type Setup } from "./options";
import { spawnWorker } from "./port";
import { soon } from "./soon";

/** What `createRecognizer` gives: it detects, embeds, verifies, enrols and identifies, in photos and video. */
export interface BrowserRecognizer extends Recognizer<PhotoInput> {
  /** The name of the backend in use. */
  readonly backend: string;
}

type BrowserEngine = Engine<PhotoInput> & Pick<BrowserRecognizer, "backend">;

/** Each holds its own networks, and a phone with many cores may have little memory. */
const USUAL_WORKERS = 2;

async function start(caller: string, options: EngineOptions): Promise<BrowserEngine> {
  const portable = checkEngineOptions(caller, options, BROWSER_FIELDS);
  requireBrowser(caller);
  const urls = Object.fromEntries(Object.entries(weightUrls()).map(([name, url]) => [name, absoluteUrl(url)]));
  const model = await resolveModel(options.model, MANIFEST_FILES);
  const setup: Setup = { ...options, model, urls: urls as Setup["urls"], wasmUrl: wasmUrl() };
  const read = startDownloads(setup);
  if (!setup.backend && !(await hasHardwareGpu())) setup.backend = "wasm";
  const isLight = setup.backend === "wasm" && Object.values(MODELS).includes(model);
  return startEngine<PhotoInput, Setup>(setup, {
    workers: options.workers ?? (portable ? Math.min(USUAL_WORKERS, navigator.hardwareConcurrency || 1) : 0),
    // Workers would only take turns on a GPU.
    readyWorkers: (backend) => options.workers ?? (backend === "wasm" ? USUAL_WORKERS : 1),
    spawn: () => spawnWorker(isLight, read),
    soon,
    load: async (setup) => (await import("./load")).load(setup, read),
    label: labelOf,
    snapshot: copyOf,
    capture: (input, signal, use) =>
      withPortable(input, signal, (photo) =>
        use(photo, "data" in photo ? [photo.data.buffer] : "close" in photo ? [photo] : []),
      ),
  });
}

/** The part of a recognizer that works on pixels, for those who want features and no gallery. */
export function createEngine(options: EngineOptions = {}): Promise<BrowserEngine> {
  return start("createEngine", options);
}

/** Resolves once the networks are loaded. */
export async function createRecognizer(options: EngineOptions = {}): Promise<BrowserRecognizer> {
  const engine = await start("createRecognizer", options);
  return { ...recognizerOn(engine, readVideo), backend: engine.backend };
}
