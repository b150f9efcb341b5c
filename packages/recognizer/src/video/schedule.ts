// Decides what each frame is worth: nothing, following the known faces, or a search for new ones.

import type { Image } from "@rrnn/align-rotate";
import { slotOf, type TimedFrame } from "./frames";
import { changedShare, frameThumbnail } from "./thumbnail";

export interface Plan {
  /** Much of the picture changed at once: a cut, in all of it or in a part, or a flash. */
  jump: boolean;
  /** `quick` is for upright faces that are not tiny. `full` is the search that a photo gets. */
  search?: "quick" | "full";
}

/** Seconds between searches. The first bounds how late a newcomer is seen. */
const QUICK_SEARCH_EVERY = 0.2;
const FULL_SEARCH_EVERY = 2;
/** A jump changes this share of the picture more than twice what the frame before did. */
const JUMP = 0.12;
/** Times are sums of fractions, so an interval counts as over a little early. */
const SLACK = 0.01;

export function isDue(time: number, last: number, interval: number): boolean {
  return time - last >= interval - SLACK;
}

export class Schedule {
  #previous?: Image;
  #previousChange = 0;
  #searched?: Image;
  #lastSlot = Number.NaN;
  #lastSearch = Number.NEGATIVE_INFINITY;
  #lastFullSearch = Number.NEGATIVE_INFINITY;

  constructor(private readonly rate: number) {}

  /** Undefined for a frame to pass over. */
  plan({ image, time }: TimedFrame): Plan | undefined {
    const thumbnail = frameThumbnail(image);
    const change = this.#previous ? changedShare(this.#previous, thumbnail) : 0;
    const jump = change > JUMP + 2 * this.#previousChange;
    this.#previous = thumbnail;
    this.#previousChange = change;

    const slot = Number.isFinite(this.rate) ? slotOf(time, this.rate) : Number.NaN;
    if (slot === this.#lastSlot && !jump) return undefined;
    this.#lastSlot = slot;

    const moved = !this.#searched || changedShare(this.#searched, thumbnail) > 0;
    const full = isDue(time, this.#lastFullSearch, jump ? FULL_SEARCH_EVERY / 4 : FULL_SEARCH_EVERY);
    if (!full && !jump && !(moved && isDue(time, this.#lastSearch, QUICK_SEARCH_EVERY))) return { jump };
    this.#searched = thumbnail;
    this.#lastSearch = time;
    if (full) this.#lastFullSearch = time;
    return { jump, search: full ? "full" : "quick" };
  }
}
