import type { EmbeddingModel, TaskOptions } from "@rrnn/core/contracts";
import { createPacer, createQueue } from "@rrnn/core/internal";
import type { Vector } from "../distance";
import { matchedDimensions } from "../gallery/model";
import type { Hit, IndexedStore, IndexQuery, SearchIndex, StoreState } from "../stores/contract";
import { type Block, blockOfFace, lastFaceOf, loadBlock } from "./blocks";
import { floatStride, withoutFaces } from "./records";
import { QUERIES_AT_ONCE, Scanner } from "./scanner";

/** An index in this process. It follows the store, whoever changes it, by reading only what changed. */
export class LocalIndex implements SearchIndex {
  readonly #store: IndexedStore;
  readonly #inTurn = createQueue();
  #scanner?: Scanner;
  #completeBlocks = 0;
  #recent?: Block;
  #removals = 0;

  constructor(store: IndexedStore) {
    this.#store = store;
  }

  /** Caches the blocks that these faces completed, so that the next process to search finds them ready. */
  async added(model: EmbeddingModel, first: number, last: number): Promise<void> {
    if (!this.#store.blocks) return;
    for (let block = blockOfFace(first); lastFaceOf(block) <= last; block++) {
      await loadBlock(this.#store, model, await this.#store.state(), block);
    }
  }

  async update(model: EmbeddingModel, state: StoreState, options: TaskOptions): Promise<void> {
    await this.#inTurn(() => this.#update(model, state, options));
  }

  search(
    model: EmbeddingModel,
    state: StoreState,
    embeddings: readonly Vector[],
    query: IndexQuery,
    options: TaskOptions,
  ): Promise<Hit[][]> {
    return this.#inTurn(async () => {
      const scanner = await this.#update(model, state, options);
      const pace = createPacer(options.signal);
      const hits: Hit[][] = [];
      for (let first = 0; first < embeddings.length; first += QUERIES_AT_ONCE) {
        hits.push(...(await scanner.search(embeddings.slice(first, first + QUERIES_AT_ONCE), query, pace)));
        options.onProgress?.({ stage: "search", done: hits.length, total: embeddings.length });
      }
      return hits;
    });
  }

  async #update(model: EmbeddingModel, state: StoreState, { signal, onProgress }: TaskOptions): Promise<Scanner> {
    const dimensions = matchedDimensions(model);
    if (!this.#scanner) {
      this.#scanner = new Scanner(dimensions);
      this.#removals = state.removals;
    }
    const scanner = this.#scanner;

    if (state.removals > this.#removals) {
      const removed = new Set(await this.#store.removedBetween(this.#removals, state.removals));
      scanner.remove(removed);
      if (this.#recent) {
        this.#recent.records = withoutFaces(this.#recent.records, floatStride(dimensions), removed);
        scanner.setRecent(this.#recent.records);
      }
      this.#removals = state.removals;
    }

    const pace = createPacer(signal);
    while ((this.#recent?.through ?? lastFaceOf(this.#completeBlocks - 1)) < state.lastFace) {
      await pace();
      scanner.reserve(state.faces);
      const block = await loadBlock(this.#store, model, state, this.#completeBlocks, this.#recent);
      if (block.through === lastFaceOf(this.#completeBlocks)) {
        scanner.append(block.records);
        this.#completeBlocks++;
        this.#recent = undefined;
      } else {
        this.#recent = block;
      }
      scanner.setRecent(this.#recent?.records ?? new Uint8Array());
      onProgress?.({ stage: "index", done: Math.min(block.through, state.lastFace), total: state.lastFace });
    }
    return scanner;
  }
}
