import type { Calibration, EmbeddingModel, TaskOptions } from "@rrnn/core/contracts";
import { RrnnError, throwIfAborted } from "@rrnn/core/errors";
import { checkOptions, is } from "@rrnn/core/internal";
import { checkVector, type Vector } from "../distance";
import { galleryChances, NEAREST_PEOPLE, RATES, Rule } from "../rule";
import { LocalIndex } from "../search/local-index";
import type { Addition, GalleryStore, Person, SearchIndex, Snapshot, StoreState } from "../stores/contract";
import { createMemoryStore } from "../stores/memory";
import { checkSameModel, requireMethod, unknownPerson } from "../stores/rules";
import { checkCalibration } from "../thresholds";
import { type Candidate, type Claim, decide, type Match } from "./decide";
import { decodeFace } from "./face-data";
import { checkModel, matchedDimensions, requireCalibration, spaceOf } from "./model";
import { normalizeName } from "./names";
import { type NewFace, prepareFace } from "./new-face";
import {
  checkList,
  type FaceDetails,
  type GalleryInfo,
  IDENTIFY_OPTIONS,
  type IdentifyOptions,
  NEAREST_OPTIONS,
  type NearestOptions,
} from "./options";
import { preparePersonData } from "./person-data";
import { PooledPeople } from "./pooling";
import { calibrateStore, findUnusual } from "./review";
import { SavedCalibrations } from "./saved-calibrations";
import { exportLines, type ImportResult, importLines } from "./transfer";

/**
 * Named faces in a store. It keeps base vectors, and is searched with embeddings: the vectors after the model's head.
 * For a model without a head, the two are the same. Calls may overlap, and other processes may change the store.
 */
export class Gallery {
  readonly #store: GalleryStore;
  readonly #calibrations: SavedCalibrations;
  readonly #pooled: PooledPeople;
  readonly #indexes = new Map<string, SearchIndex>();
  readonly #running = new Set<Promise<unknown>>();
  readonly #snapshots = new Set<Snapshot>();
  #closing?: Promise<void>;

  constructor(store: GalleryStore) {
    this.#store = store;
    this.#calibrations = new SavedCalibrations(store);
    this.#pooled = new PooledPeople(store);
  }

  /**
   * Stores all of the faces, or none. One that its person already has is not stored again.
   *
   * A face is a duplicate when its base vector is within 0.005 of its length from one that the person has. Another
   * release, detector or search crops a photo a little differently, so for a stored face with another `pipeline`, or
   * none, the limit is 0.2, and 0.4 if the file name is the same. After such a change, a near copy may count as a
   * duplicate, and a profile or a very dark photo may be stored twice.
   */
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

  /**
   * The nearest people to each embedding, nearest first, however far they are. Each person counts by their nearest
   * face. Before each search, the index reads what changed in the store, whoever changed it, and rebuilds nothing. It
   * keeps all but the newest 2,048 faces at one byte a feature, which moves a distance of the default model by about
   * 0.001.
   */
  search(model: EmbeddingModel, embeddings: readonly Vector[], options: NearestOptions = {}): Promise<Candidate[][]> {
    return this.#call(async () => {
      checkOptions("search", options, NEAREST_OPTIONS);
      return this.#search(model, await this.#stateFor(model), embeddings, options);
    });
  }

  /**
   * A name for each embedding, or null for a stranger.
   *
   * The distance is to the nearest face of the nearest person. If that person is clear of the runner-up and has several
   * faces, it is to the mean of their newest 16, stretched back to the faces' length, where that is nearer. A distance
   * too short to mean anything, as between one photo's vectors from two backends, is raised to a floor.
   *
   * The calibration gives `F(d)`, the share of pairs of different people within the distance `d`, and the confidence is
   * `(1 - F(distance)) ^ chances`. A pair gives a stranger one chance, and an album 500 more than it has faces. A
   * gallery gives the largest of these counts, where `d2` and `d8` are the distances to the second and eighth nearest
   * people, if it has so many:
   *
   * - 500, since the people and visitors of a small gallery often look more alike than its few faces can show;
   * - `faces / 4`, since in a mixed gallery only some faces resemble the stranger's;
   * - `7 / F(d8)`, which estimates how many do in a crowded region;
   * - `0.5 / F(d2)`, for a tie, as when one photo is enrolled under two names.
   *
   * So each face has a threshold of its own, and with a given calibration, adding people never loosens it.
   */
  identify(model: EmbeddingModel, embeddings: readonly Vector[], options: IdentifyOptions = {}): Promise<Match[]> {
    return this.#call(async () => {
      checkOptions("identify", options, IDENTIFY_OPTIONS);
      const { falseMatchRate = RATES.gallery, together = false, candidates = 0, signal, onProgress } = options;
      const state = await this.#stateFor(model);
      const calibration = options.calibration ?? (await this.#calibrations.find(model, state));
      const rule = new Rule(requireCalibration(model, calibration), falseMatchRate);
      const claims = await this.#claims(model, state, embeddings, { signal, onProgress });
      const matches = decide(rule, claims, together);
      if (candidates === 0) return matches;
      // A wider search is one of its own, so that asking for candidates never changes a name.
      const nearest =
        candidates > NEAREST_PEOPLE
          ? await this.#search(model, state, embeddings, { k: candidates, signal })
          : claims.map((claim) => claim.nearest);
      return matches.map((match, at) => ({ ...match, candidates: nearest[at].slice(0, candidates) }));
    });
  }

  /** The search of `identify` alone, for faces that are found at different times and then go to `decide` as one. */
  claims(model: EmbeddingModel, embeddings: readonly Vector[], options: TaskOptions = {}): Promise<Claim[]> {
    return this.#call(async () => {
      checkOptions("claims", options, is.TASK);
      return this.#claims(model, await this.#stateFor(model), embeddings, options);
    });
  }

  /** For each embedding that is meant to be of `name`, someone else whom it matches. Nobody without a calibration. */
  otherOwners(
    model: EmbeddingModel,
    name: string,
    embeddings: readonly Vector[],
    options: TaskOptions = {},
  ): Promise<(string | undefined)[]> {
    return this.#call(async () => {
      checkOptions("otherOwners", options, is.TASK);
      const [own, state] = [normalizeName(name), await this.#stateFor(model)];
      const calibration = await this.#calibrations.find(model, state);
      if (!calibration) return embeddings.map(() => undefined);
      const rule = new Rule(calibration, RATES.gallery);
      return (await this.#search(model, state, embeddings, { ...options, k: 2 })).map((nearest) => {
        const other = nearest.find((candidate) => candidate.name !== own);
        // The runners-up are left out: a face that is already under two names deserves the warning all the more.
        return other && rule.accepts(other.distance, galleryChances(rule, state.faces)) ? other.name : undefined;
      });
    });
  }

  /** Loads or builds the index now, which the first search would otherwise do. */
  prepare(model: EmbeddingModel, options: TaskOptions = {}): Promise<void> {
    return this.#call(async () => {
      checkOptions("prepare", options, is.TASK);
      const state = await this.#stateFor(model);
      if (state.lastFace > 0) await this.#indexFor(model).update(model, state, options);
    });
  }

  /** The ids of a person's faces (all, or those `among`) that are unlike the rest. None without a calibration. */
  unusualFaces(model: EmbeddingModel, name: string, among?: readonly number[]): Promise<number[]> {
    return this.#call(async () => {
      const calibration = await this.#calibrations.find(model, await this.#stateFor(model));
      if (!calibration) return [];
      const faces = await this.#store.facesOf(normalizeName(name));
      return findUnusual(model, calibration, faces, new Set(among ?? faces.map(({ id }) => id)));
    });
  }

  /**
   * The calibration that `identify` uses: the saved one, carried over to a corrected head, or else the model's.
   *
   * To carry it over, its distances are scaled by the median ratio by which the correction moved up to 512 of the
   * oldest faces from their nearest other person. It is then tightened wherever it would be laxer than the model's own.
   * Nothing is written for this.
   */
  calibration(model: EmbeddingModel): Promise<Calibration | undefined> {
    return this.#call(async () => this.#calibrations.find(model, await this.#stateFor(model)));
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

  /**
   * Saves a calibration for `identify` to use in place of the model's. Null goes back to the model's. That also removes
   * the calibrations of the heads that this one corrects.
   */
  setCalibration(model: EmbeddingModel, calibration: Calibration | null): Promise<void> {
    return this.#call(async () => {
      await this.#stateFor(model);
      if (calibration === null) return this.#calibrations.reset(model);
      checkCalibration(calibration);
      await this.#store.setCalibration(spaceOf(model), calibration);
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

  /** One person's faces, each with its id, yaw, quality and file name. */
  faces(name: string): Promise<FaceDetails[]> {
    return this.#call(async () => {
      const faces = await this.#store.facesOf(normalizeName(name));
      if (faces.length === 0) throw unknownPerson(name);
      return faces.map(({ id, data }) => {
        const { vector: _vector, pipeline: _pipeline, ...details } = decodeFace(data);
        return { face: id, ...details };
      });
    });
  }

  /** Changes a name. It fails with `NAME_TAKEN` rather than merge two people. */
  rename(from: string, to: string): Promise<void> {
    return this.#call(async () => this.#store.rename(normalizeName(from), normalizeName(to)));
  }

  /** The JSON value that is kept with a person, or null. */
  data(name: string): Promise<unknown> {
    return this.#call(async () => {
      const own = normalizeName(name);
      const data = (await this.#store.dataOf?.([own]))?.get(own) ?? null;
      if (data === null && (await this.#store.facesOf(own)).length === 0) throw unknownPerson(own);
      return data;
    });
  }

  /**
   * Keeps a JSON value with a person, in place of the one before. Null removes it. It may have up to 65,536 characters.
   * It follows a rename, goes into an export, and is erased with the person's last face. An import leaves existing data
   * as it is.
   */
  setData(name: string, data: unknown): Promise<void> {
    return this.#call(async () => {
      const own = normalizeName(name);
      await requireMethod(this.#store, "setData").setData(new Map([[own, preparePersonData(own, data)]]));
    });
  }

  /**
   * Makes one person of two: `into` gets the faces and the data of `from`. Returns the faces' new ids. It is one
   * transaction. Their data are joined key by key, and the merge is refused if they disagree on a value.
   */
  merge(from: string, into: string): Promise<Addition[]> {
    return this.#call(async () => requireMethod(this.#store, "move").move(normalizeName(from), normalizeName(into)));
  }

  /**
   * Gives some of a person's faces to someone else, who may be new. Returns the faces' new ids. It is one transaction,
   * and is refused if it would take the last face of someone who has data.
   */
  move(from: string, to: string, faces: readonly number[]): Promise<Addition[]> {
    return this.#call(async () => {
      checkList(faces, "face ids");
      return requireMethod(this.#store, "move").move(normalizeName(from), normalizeName(to), faces);
    });
  }

  /** Erases a person, or only the given faces of theirs. Returns how many faces went. */
  remove(name: string, options: { faces?: readonly number[] } = {}): Promise<number> {
    return this.#call(async () => {
      checkOptions("remove", options, { faces: is.listOf(is.anything) });
      return this.#store.remove(normalizeName(name), options.faces);
    });
  }

  /** The gallery as it is when the first line is asked for, as JSON Lines, each with its line break. */
  async *export(options: TaskOptions = {}): AsyncGenerator<string> {
    checkOptions("export", options, is.TASK);
    const snapshot = await this.#call(async () => {
      const taken = await this.#store.snapshot?.();
      if (taken) this.#snapshots.add(taken);
      return taken ?? this.#store;
    });
    try {
      const lines = exportLines(snapshot, options);
      for (;;) {
        const line = await this.#call(() => lines.next());
        if (line.done) return;
        yield line.value;
      }
    } finally {
      await this.#release(snapshot);
    }
  }

  /**
   * Adds the faces of an export, given whole or as lines. It stores 2,048 at a time. At a bad line it stops, and says
   * which line and how many faces it kept. Importing the mended file adds the rest.
   */
  import(lines: string | Iterable<string> | AsyncIterable<string>, options: TaskOptions = {}): Promise<ImportResult> {
    return this.#call(async () => {
      checkOptions("import", options, is.TASK);
      return importLines(this.#store, typeof lines === "string" ? lines.split("\n") : lines, options);
    });
  }

  /** Waits for the calls that are running. Later ones fail with CLOSED. */
  close(): Promise<void> {
    this.#closing ??= Promise.allSettled(this.#running).then(async () => {
      this.#indexes.clear();
      await Promise.allSettled(Array.from(this.#snapshots, (snapshot) => this.#release(snapshot)));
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

  async #release(snapshot: Snapshot): Promise<void> {
    if (this.#snapshots.delete(snapshot)) await snapshot.close();
  }

  async #stateFor(model: EmbeddingModel): Promise<StoreState> {
    checkModel(model);
    const state = await this.#store.state();
    checkSameModel(state.model, model);
    return state;
  }

  #indexFor(model: EmbeddingModel): SearchIndex {
    const index = this.#indexes.get(spaceOf(model)) ?? this.#store.openIndex?.() ?? new LocalIndex(this.#store);
    this.#indexes.set(spaceOf(model), index);
    return index;
  }

  async #claims(
    model: EmbeddingModel,
    state: StoreState,
    embeddings: readonly Vector[],
    options: TaskOptions,
  ): Promise<Claim[]> {
    const found = await this.#search(model, state, embeddings, { ...options, k: NEAREST_PEOPLE });
    const pooled = await this.#pooled.distances(model, state, embeddings, found);
    return found.map((nearest, at) => ({ nearest, pooled: pooled[at], faces: state.faces }));
  }

  async #search(
    model: EmbeddingModel,
    state: StoreState,
    embeddings: readonly Vector[],
    options: NearestOptions,
  ): Promise<Candidate[][]> {
    const { k = 1, method = "shortlist", metric = "l2" } = options;
    checkList(embeddings, "embeddings");
    for (const [at, embedding] of embeddings.entries()) checkVector(embedding, matchedDimensions(model), `Query ${at}`);
    throwIfAborted(options.signal);
    if (state.people === 0 || embeddings.length === 0) return embeddings.map(() => []);

    const query = { k: Math.min(k, state.people), method, metric };
    const hits = await this.#indexFor(model).search(model, state, embeddings, query, options);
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
