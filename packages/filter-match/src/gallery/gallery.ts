import type { Calibration, EmbeddingModel, TaskOptions } from "@rrnn/core/contracts";
import { checkOptionNames, RrnnError, throwIfAborted } from "@rrnn/core/errors";
import { checkVector, type Metric, type Vector } from "../distance";
import { LocalIndex } from "../search/local-index";
import type {
  Addition,
  GalleryStore,
  Method,
  ModelIdentity,
  Person,
  SearchIndex,
  StoreState,
} from "../stores/contract";
import { createMemoryStore } from "../stores/memory";
import { checkSameModel, unknownPerson } from "../stores/rules";
import { checkCalibration, checkFalseMatchRate } from "../thresholds";
import { type Candidate, DEFAULT_FALSE_MATCH_RATE, decide, type Match } from "./decide";
import { decodeFace } from "./face-data";
import { checkModel, matchedDimensions, requireCalibration, spaceOf } from "./model";
import { normalizeName } from "./names";
import { type NewFace, prepareFace } from "./new-face";
import { calibrateStore, findUnusual } from "./review";
import { exportLines, type ImportResult, importLines } from "./transfer";

export interface SearchOptions extends TaskOptions {
  /** How many people to return for each query. Default 1, at most 1,000. */
  k?: number;
  /** Default `shortlist`. */
  method?: Method;
  /** Default `l2`. With `l1`, every face is compared. */
  metric?: Metric;
}

export interface MatchOptions {
  /** The share of strangers that may get a name. */
  falseMatchRate?: number;
  /** Default: the one saved in the gallery, or else the model's. */
  calibration?: Calibration;
}

export interface IdentifyOptions extends MatchOptions, TaskOptions {
  /** The faces were seen at once, so they share a name only if they match beyond doubt. */
  together?: boolean;
}

export interface GalleryInfo {
  /** Null until the first face is added. */
  model: ModelIdentity | null;
  people: number;
  faces: number;
}

export interface FaceDetails {
  face: number;
  yaw?: number;
  quality?: number;
  source?: string;
}

const TASK = ["signal", "onProgress"];
const MOST_RESULTS = 1000;

function checkChoice(option: string, value: string, choices: readonly string[]): void {
  if (choices.includes(value)) return;
  throw new RrnnError("INVALID_ARGUMENT", `${option} must be one of ${choices.join(", ")}, not "${value}".`);
}

function checkList(list: unknown, what: string): void {
  if (!Array.isArray(list)) throw new RrnnError("INVALID_ARGUMENT", `Expected an array of ${what}.`);
}

/**
 * Named faces in a store. It keeps base vectors, and is searched with embeddings: the vectors after the model's head.
 * For a model without a head, the two are the same. Calls may overlap, and other processes may change the store.
 */
export class Gallery {
  readonly #store: GalleryStore;
  readonly #indexes = new Map<string, SearchIndex>();
  readonly #running = new Set<Promise<unknown>>();
  #closing?: Promise<void>;

  constructor(store: GalleryStore) {
    this.#store = store;
  }

  /** Stores all of the faces, or none. One that its person already has is not stored again. */
  add(model: EmbeddingModel, faces: readonly NewFace[]): Promise<Addition[]> {
    return this.#call(async () => {
      checkModel(model);
      checkList(faces, "faces");
      const prepared = faces.map((face) => prepareFace(face, model.dimensions));
      if (prepared.length === 0) return [];
      const additions = await this.#store.add({ id: model.id, dimensions: model.dimensions }, prepared);
      const fresh = additions.filter(({ added }) => added);
      // The faces are stored by now. Whatever stops their indexing here is tried again, and reported, by a search.
      if (fresh.length > 0) {
        const indexing = this.#indexFor(model).added(model, fresh[0].face, fresh[fresh.length - 1].face);
        await indexing.catch(() => {});
      }
      return additions;
    });
  }

  /** The nearest people to each embedding, nearest first, however far they are. */
  search(model: EmbeddingModel, embeddings: readonly Vector[], options: SearchOptions = {}): Promise<Candidate[][]> {
    return this.#call(async () => {
      checkOptionNames("search", options, ["k", "method", "metric", ...TASK]);
      return this.#search(model, await this.#stateFor(model), embeddings, options);
    });
  }

  /** A name for each embedding, or null for a stranger. */
  identify(model: EmbeddingModel, embeddings: readonly Vector[], options: IdentifyOptions = {}): Promise<Match[]> {
    return this.#call(async () => {
      checkOptionNames("identify", options, ["falseMatchRate", "calibration", "together", ...TASK]);
      const { falseMatchRate = DEFAULT_FALSE_MATCH_RATE, together = false, signal, onProgress } = options;
      checkFalseMatchRate(falseMatchRate);
      const state = await this.#stateFor(model);
      const calibration = requireCalibration(model, options.calibration ?? (await this.#savedCalibration(model)));
      const found = await this.#search(model, state, embeddings, { signal, onProgress });
      const nearest = found.map((candidates) => candidates[0]);
      return decide(nearest, { calibration, falseMatchRate, faces: state.faces, together });
    });
  }

  /** Loads or builds the index now, which the first search would otherwise do. */
  prepare(model: EmbeddingModel, options: TaskOptions = {}): Promise<void> {
    return this.#call(async () => {
      checkOptionNames("prepare", options, TASK);
      const state = await this.#stateFor(model);
      if (state.lastFace > 0) await this.#indexFor(model).update(model, state, options);
    });
  }

  /** The ids of a person's faces (all, or those `among`) that are unlike the rest. None without a calibration. */
  unusualFaces(model: EmbeddingModel, name: string, among?: readonly number[]): Promise<number[]> {
    return this.#call(async () => {
      await this.#stateFor(model);
      const calibration = (await this.#savedCalibration(model)) ?? model.calibration;
      if (!calibration) return [];
      const faces = await this.#store.facesOf(normalizeName(name));
      return findUnusual(model, calibration, faces, new Set(among ?? faces.map(({ id }) => id)));
    });
  }

  /** The calibration that `identify` uses: the saved one, or else the model's. */
  calibration(model: EmbeddingModel): Promise<Calibration | undefined> {
    return this.#call(async () => {
      await this.#stateFor(model);
      return (await this.#savedCalibration(model)) ?? model.calibration;
    });
  }

  /** Calibrates the model on the people in the gallery, and saves the result. */
  calibrate(model: EmbeddingModel): Promise<Calibration> {
    return this.#call(async () => {
      await this.#stateFor(model);
      const calibration = await calibrateStore(this.#store, model);
      await this.#store.setCalibration(spaceOf(model), calibration);
      return calibration;
    });
  }

  /** Saves a calibration for `identify` to use in place of the model's. Null goes back to the model's. */
  setCalibration(model: EmbeddingModel, calibration: Calibration | null): Promise<void> {
    return this.#call(async () => {
      await this.#stateFor(model);
      if (calibration !== null) checkCalibration(calibration);
      await this.#store.setCalibration(spaceOf(model), calibration ?? undefined);
    });
  }

  info(): Promise<GalleryInfo> {
    return this.#call(async () => {
      const { model = null, people, faces } = await this.#store.state();
      return { model, people, faces };
    });
  }

  /** Everyone, by name. */
  list(): Promise<Person[]> {
    return this.#call(async () => {
      const { compare } = new Intl.Collator("en");
      return (await this.#store.people()).sort((a, b) => compare(a.name, b.name));
    });
  }

  faces(name: string): Promise<FaceDetails[]> {
    return this.#call(async () => {
      const faces = await this.#store.facesOf(normalizeName(name));
      if (faces.length === 0) throw unknownPerson(name);
      return faces.map(({ id, data }) => {
        const { vector: _, ...details } = decodeFace(data);
        return { face: id, ...details };
      });
    });
  }

  rename(from: string, to: string): Promise<void> {
    return this.#call(async () => this.#store.rename(normalizeName(from), normalizeName(to)));
  }

  /** Erases a person, or only the given faces of theirs. Returns how many faces went. */
  remove(name: string, options: { faces?: readonly number[] } = {}): Promise<number> {
    return this.#call(async () => {
      checkOptionNames("remove", options, ["faces"]);
      if (options.faces !== undefined) checkList(options.faces, "face ids");
      return this.#store.remove(normalizeName(name), options.faces);
    });
  }

  /** The gallery as JSON Lines, each with its line break. */
  async *export(options: TaskOptions = {}): AsyncGenerator<string> {
    checkOptionNames("export", options, TASK);
    const lines = exportLines(this.#store, options);
    for (;;) {
      const line = await this.#call(() => lines.next());
      if (line.done) return;
      yield line.value;
    }
  }

  /** Adds the faces of an export, given whole or as lines. */
  import(lines: string | Iterable<string> | AsyncIterable<string>, options: TaskOptions = {}): Promise<ImportResult> {
    return this.#call(async () => {
      checkOptionNames("import", options, TASK);
      return importLines(this.#store, typeof lines === "string" ? lines.split("\n") : lines, options);
    });
  }

  /** Waits for the calls that are running. Later ones fail with CLOSED. */
  close(): Promise<void> {
    this.#closing ??= Promise.allSettled(this.#running).then(() => {
      this.#indexes.clear();
      return this.#store.close();
    });
    return this.#closing;
  }

  async #call<T>(job: () => Promise<T>): Promise<T> {
    if (this.#closing) throw new RrnnError("CLOSED", "The gallery is closed.");
    const running = job();
    this.#running.add(running);
    try {
      return await running;
    } finally {
      this.#running.delete(running);
    }
  }

  async #stateFor(model: EmbeddingModel): Promise<StoreState> {
    checkModel(model);
    const state = await this.#store.state();
    checkSameModel(state.model, model);
    return state;
  }

  async #savedCalibration(model: EmbeddingModel): Promise<Calibration | undefined> {
    return (await this.#store.calibrations()).get(spaceOf(model));
  }

  #indexFor(model: EmbeddingModel): SearchIndex {
    const space = spaceOf(model);
    const index = this.#indexes.get(space) ?? this.#store.openIndex?.() ?? new LocalIndex(this.#store);
    this.#indexes.set(space, index);
    return index;
  }

  async #search(
    model: EmbeddingModel,
    state: StoreState,
    embeddings: readonly Vector[],
    { k = 1, method = "shortlist", metric = "l2", ...task }: SearchOptions,
  ): Promise<Candidate[][]> {
    if (!Number.isInteger(k) || k < 1 || k > MOST_RESULTS) {
      throw new RrnnError("INVALID_ARGUMENT", `k must be a whole number from 1 to ${MOST_RESULTS}, not ${k}.`);
    }
    checkChoice("method", method, ["shortlist", "full", "filter"]);
    checkChoice("metric", metric, ["l2", "l1"]);
    checkList(embeddings, "embeddings");
    for (const [at, embedding] of embeddings.entries()) checkVector(embedding, matchedDimensions(model), `Query ${at}`);
    throwIfAborted(task.signal);
    if (state.people === 0 || embeddings.length === 0) return embeddings.map(() => []);

    const query = { k: Math.min(k, state.people), method, metric };
    const hits = await this.#indexFor(model).search(model, state, embeddings, query, task);
    const names = await this.#store.names([...new Set(hits.flat().map(({ person }) => person))]);
    return hits.map((row) =>
      row.flatMap(({ person, distance, face }) => {
        const name = names.get(person);
        return name === undefined ? [] : { name, distance, face };
      }),
    );
  }
}

/** A gallery on any store. By default it lives in memory. */
export function createGallery(store: GalleryStore = createMemoryStore()): Gallery {
  return new Gallery(store);
}
