// Embeddings in the kernel's memory, and the search over them. Nothing here knows of names or stores.

import { distanceOn, filterIndices, largestMagnitude, type Metric, type Vector } from "../distance";
import type { Hit, IndexQuery } from "../stores/contract";
import { Kernel } from "./kernel";
import { NearestPeople } from "./nearest";
import { BLOCK_ROWS, byteStride, floatStride, HEADER, widthOf } from "./records";

/** The rows that one sketch describes, here and in assembly/scan.ts. */
const SEGMENT_ROWS = 8192;
/** A feature's mean lies in the middle of its 16 levels. */
const MIDDLE_LEVEL = 7.5;
/** The bytes from one query's scores or float distances to the next one's, here and in assembly/scan.ts. */
const SCORES = SEGMENT_ROWS * 2 + 320;
/** Queries that pass over a segment together, so that it comes from memory once. */
export const QUERIES_AT_ONCE = 256;
/** Queries in one call of the kernel. Timers get their turn between calls. */
const QUERIES_A_STEP = 32;
/** The rows of each segment that go on from the filter to the full distance, plus two for each person wanted. */
const SHORTLIST = 160;
/** A filter that keeps fewer features than this, or than a quarter of them, would drop true matches. */
const FEWEST_KEPT = 32;
/** Among this many faces the nearest stand out so far that half as many features find them, if they are well chosen. */
const LARGE_INDEX = 32 * SEGMENT_ROWS;

/** A query in the forms that the kernel takes. */
interface Query {
  address: number;
  integers: number;
  scale: number;
  square: number;
  nearest: NearestPeople;
}

type Pace = () => Promise<void>;

function inSteps<T>(items: readonly T[]): T[][] {
  return Array.from({ length: Math.ceil(items.length / QUERIES_A_STEP) }, (_, step) =>
    items.slice(step * QUERIES_A_STEP, (step + 1) * QUERIES_A_STEP),
  );
}

/**
 * Most faces are byte records, packed without gaps into segments. Every full segment has a sketch for the filter's pass.
 * The newest faces, a block at most, are float records, so small galleries are searched exactly.
 */
export class Scanner {
  readonly #kernel = new Kernel();
  readonly #dimensions: number;
  readonly #width: number;
  readonly #stride: number;
  readonly #segmentSize: number;
  readonly #at: Record<"queries" | "scratch" | "scores" | "rows" | "everyRow" | "distances" | "recent", number>;
  readonly #segments: number[] = [];
  #packed = 0;
  #recent = 0;

  constructor(dimensions: number) {
    const kernel = this.#kernel;
    const width = widthOf(dimensions);
    this.#dimensions = dimensions;
    this.#width = width;
    this.#stride = byteStride(dimensions);
    this.#segmentSize = SEGMENT_ROWS * this.#stride + width * (8 + SEGMENT_ROWS / 2);
    this.#at = kernel.allocateAll({
      queries: QUERIES_AT_ONCE * (HEADER + width * 8),
      // An unpacked tile, and each query's tables.
      scratch: width * (64 + QUERIES_A_STEP * 20),
      scores: QUERIES_A_STEP * SCORES,
      rows: (SEGMENT_ROWS + 4) * 2,
      everyRow: SEGMENT_ROWS * 2,
      distances: SEGMENT_ROWS * 4,
      recent: BLOCK_ROWS * floatStride(dimensions),
    });
    for (let row = 0; row < SEGMENT_ROWS; row++) kernel.shorts[this.#at.everyRow / 2 + row] = row;
  }

  /** Makes room for this many faces in all. */
  reserve(faces: number): void {
    if (faces >= BLOCK_ROWS)
      this.#kernel.reserve((Math.ceil(faces / SEGMENT_ROWS) - this.#segments.length) * this.#segmentSize);
  }

  /** Replaces the float records. */
  setRecent(records: Uint8Array): void {
    const stride = floatStride(this.#dimensions);
    const { recent } = this.#at;
    this.#kernel.bytes.fill(0, recent + records.length, recent + this.#recent * stride).set(records, recent);
    this.#recent = records.length / stride;
  }

  append(byteRecords: Uint8Array): void {
    const total = this.#packed + byteRecords.length / this.#stride;
    while (this.#segments.length * SEGMENT_ROWS < total) this.#segments.push(this.#kernel.allocate(this.#segmentSize));
    for (let at = 0; this.#packed < total;) {
      const rows = Math.min(total - this.#packed, SEGMENT_ROWS - (this.#packed % SEGMENT_ROWS));
      this.#kernel.bytes.set(byteRecords.subarray(at, at + rows * this.#stride), this.#addressOf(this.#packed));
      at += rows * this.#stride;
      this.#packed += rows;
      if (this.#packed % SEGMENT_ROWS === 0) this.#sketch(this.#packed / SEGMENT_ROWS - 1);
    }
  }

  /** Drops byte records. The last record fills each gap, so only the segments with a gap are sketched again. */
  remove(faces: ReadonlySet<number>): void {
    const { bytes, words } = this.#kernel;
    const touched = new Set<number>();
    for (let row = this.#packed - 1; row >= 0; row--) {
      if (!faces.has(words[this.#addressOf(row) / 4])) continue;
      const last = this.#addressOf(--this.#packed);
      bytes.copyWithin(this.#addressOf(row), last, last + this.#stride).fill(0, last, last + this.#stride);
      touched.add(Math.floor(row / SEGMENT_ROWS)).add(Math.floor(this.#packed / SEGMENT_ROWS));
    }
    for (const segment of touched) this.#sketch(segment);
  }

  /** Takes up to QUERIES_AT_ONCE queries, and awaits `pace` between steps. Nothing else may use the scanner meanwhile. */
  async search(embeddings: readonly Vector[], { k, method, metric }: IndexQuery, pace: Pace): Promise<Hit[][]> {
    if (method === "filter" || metric === "l1") {
      const hits: Hit[][] = [];
      for (const embedding of embeddings) {
        await pace();
        hits.push(this.#searchPlainly(embedding, k, method === "filter", metric));
      }
      return hits;
    }
    const filtered = method === "shortlist" && this.#packed >= SEGMENT_ROWS;
    const queries = embeddings.map((embedding, slot) => this.#prepare(embedding, slot, k, filtered));
    await this.#scanPacked(queries, filtered ? SHORTLIST + 2 * k : SEGMENT_ROWS, pace);
    for (const step of inSteps(queries)) {
      await pace();
      this.#scanRecent(step);
    }
    // A few people with many photos each can fill every shortlist.
    const crowdedOut = filtered ? queries.filter(({ nearest }) => nearest.hits.length < k) : [];
    if (crowdedOut.length > 0) await this.#scanPacked(crowdedOut, SEGMENT_ROWS, pace);
    return queries.map(({ nearest }) =>
      nearest.hits.map(({ face, person, distance }) => ({ face, person, distance: Math.sqrt(distance) })),
    );
  }

  #addressOf(row: number): number {
    return this.#segments[Math.floor(row / SEGMENT_ROWS)] + (row % SEGMENT_ROWS) * this.#stride;
  }

  #sketch(segment: number): void {
    const records = this.#segments[segment];
    this.#kernel.run.sketchSegment(records, this.#width, records + SEGMENT_ROWS * this.#stride);
  }

  #prepare(embedding: Vector, slot: number, k: number, filtered: boolean): Query {
    const { shorts, words } = this.#kernel;
    const dimensions = this.#dimensions;
    const address = this.#at.queries + slot * (HEADER + this.#width * 8);
    const floats = address + HEADER;
    const [integers, kept] = [floats + this.#width * 4, floats + this.#width * 6];
    const query = { address, integers, scale: 1, square: 0, nearest: new NearestPeople(k) };
    const values = this.#kernel.floats.subarray(floats / 4, floats / 4 + dimensions);
    values.set(embedding);
    if (this.#packed === 0) return query;

    // The largest integers whose products with a row of bytes cannot overflow 32 bits.
    query.scale = largestMagnitude(values) / Math.min(32_767, Math.floor(2 ** 31 / 128 / dimensions)) || 1;
    for (let index = 0; index < dimensions; index++) {
      const integer = Math.floor(values[index] / query.scale + 0.5);
      shorts[integers / 2 + index] = integer;
      query.square += (integer * query.scale) ** 2;
    }
    if (!filtered) return query;

    let indices = this.#packed < LARGE_INDEX ? filterIndices(values) : this.#mostTelling(values);
    if (indices.length < Math.max(FEWEST_KEPT, dimensions / 4)) indices = [...values.keys()];
    shorts.set(indices, kept / 2);
    words[address / 4] = indices.length;
    return query;
  }

  /** The quarter of the features where the faces vary most and the query is furthest from them, in some 16 segments. */
  #mostTelling(query: Float32Array): number[] {
    const { floats } = this.#kernel;
    const weights = new Float64Array(query.length);
    const full = Math.floor(this.#packed / SEGMENT_ROWS);
    for (let segment = 0; segment < full; segment += full >> 4) {
      const lowest = (this.#segments[segment] + SEGMENT_ROWS * this.#stride) / 4;
      for (let index = 0; index < query.length; index++) {
        const step = floats[lowest + this.#width + index];
        weights[index] += Math.abs(query[index] - floats[lowest + index] - MIDDLE_LEVEL * step) * step;
      }
    }
    const count = Math.max(2 * FEWEST_KEPT, Math.ceil(this.#dimensions / 4));
    return [...query.keys()].sort((a, b) => weights[b] - weights[a]).slice(0, count);
  }

  /** With fewer rows `wanted` than a quarter of a segment, the queries must lie side by side in memory. */
  async #scanPacked(queries: readonly Query[], wanted: number, pace: Pace): Promise<void> {
    const steps = inSteps(queries);
    for (let first = 0; first < this.#packed; first += SEGMENT_ROWS) {
      const size = Math.min(SEGMENT_ROWS, this.#packed - first);
      for (const step of steps) {
        await pace();
        this.#scanSegment(step, this.#addressOf(first), size, wanted);
      }
    }
  }

  #scanSegment(queries: readonly Query[], records: number, size: number, wanted: number): void {
    const { run } = this.#kernel;
    const { scratch, scores, distances } = this.#at;
    const width = this.#width;
    const sketch = records + SEGMENT_ROWS * this.#stride;
    const filtered = size === SEGMENT_ROWS && wanted < SEGMENT_ROWS / 4;
    const rows = filtered ? this.#at.rows : this.#at.everyRow;
    if (filtered) run.scoreSegment(queries[0].address, queries.length, sketch, width, scratch, scores);
    queries.forEach((query, at) => {
      const count = filtered ? run.shortlist(scores + at * SCORES, wanted, scratch, rows) : size;
      run.byteDistances(query.integers, query.scale, query.square, records, rows, count, width, distances);
      this.#collect(query, distances, records, this.#stride, rows, count);
    });
  }

  #scanRecent(queries: readonly Query[]): void {
    const { recent, scores, everyRow } = this.#at;
    this.#kernel.run.floatDistances(queries[0].address, queries.length, recent, this.#recent, this.#width, scores);
    queries.forEach((query, at) => {
      this.#collect(query, scores + at * SCORES, recent, floatStride(this.#dimensions), everyRow, this.#recent);
    });
  }

  #collect({ nearest }: Query, distances: number, records: number, stride: number, rows: number, count: number): void {
    const { floats, shorts, words } = this.#kernel;
    const first = distances >>> 2;
    for (let entry = 0, { limit } = nearest; entry < count; entry++) {
      if (floats[first + entry] >= limit) continue;
      const record = (records + shorts[rows / 2 + entry] * stride) / 4;
      nearest.offer(words[record], words[record + 1], floats[first + entry]);
      limit = nearest.limit;
    }
  }

  /** Applies the plain definition to every face. */
  #searchPlainly(embedding: Vector, k: number, filtered: boolean, metric: Metric): Hit[] {
    const { bytes, floats, words } = this.#kernel;
    const levels = new Int8Array(bytes.buffer);
    const query = Float32Array.from(embedding);
    const indices = filtered ? filterIndices(query) : [...query.keys()];
    const nearest = new NearestPeople(k);
    const compare = (record: number, stored: Float32Array): void => {
      const distance = distanceOn(indices, query, stored, metric);
      if (distance < nearest.limit) nearest.offer(words[record / 4], words[record / 4 + 1], distance);
    };
    const decoded = new Float32Array(this.#dimensions);
    for (let row = 0; row < this.#packed; row++) {
      const record = this.#addressOf(row);
      const scale = floats[record / 4 + 2];
      for (const index of indices) decoded[index] = levels[record + HEADER + index] * scale;
      compare(record, decoded);
    }
    for (let row = 0; row < this.#recent; row++) {
      const record = this.#at.recent + row * floatStride(this.#dimensions);
      compare(record, floats.subarray((record + HEADER) / 4, (record + HEADER) / 4 + this.#dimensions));
    }
    return nearest.hits;
  }
}
