import type { Hit } from "../stores/contract";

/** The `k` nearest people seen so far, each by their nearest face. */
export class NearestPeople {
  readonly hits: Hit[] = [];
  /** Only a face nearer than this can change the result. */
  limit = Number.POSITIVE_INFINITY;

  constructor(readonly k: number) {}

  offer(face: number, person: number, distance: number): void {
    const { hits } = this;
    let place = hits.findIndex((hit) => hit.person === person);
    if (place >= 0 && hits[place].distance <= distance) return;
    if (place < 0) place = Math.min(hits.length, this.k - 1);
    for (; place > 0 && hits[place - 1].distance > distance; place--) hits[place] = hits[place - 1];
    hits[place] = { face, person, distance };
    if (hits.length === this.k) this.limit = hits[this.k - 1].distance;
  }
}
