// One face followed through time, while it is still being tracked.

import type { Face, Image } from "@rrnn/align-rotate";
import type { DescribedFace } from "../engine";
import { Evidence, worthOf } from "./evidence";
import { isDue } from "./schedule";
import type { Sighting } from "./sightings";

export interface TrailSettings {
  /** Seconds between embeddings of a face. */
  embedEvery: number;
  /** How many of its best frames a trail keeps. */
  keep: number;
  /** Whether to keep every box, which takes memory in step with the video's length. */
  sightings: boolean;
}

/** A frame this much better than any so far is embedded out of turn. */
const CLEARLY_BETTER = 1.25;
/** Seconds until a face that seemed to be someone else's is looked at again. */
const SECOND_LOOK = 0.2;
/** Likeness for each second. In a dissolve no frame stands out, and the middle is the best guess. */
const PULL_TO_MIDDLE = 0.1;

export class Trail {
  readonly evidence: Evidence<DescribedFace>;
  sightings: Sighting[] = [];
  /** The time of the first frame without it. Undefined while it is in view. */
  end?: number;
  /** An embedding that did not fit. Until the next settles it, the trail may be showing someone else. */
  suspect?: DescribedFace;
  #embeddedAt: number;
  #bestWorth = 0;
  /** Since the last embedding that fitted: the sightings, and how like the one before each looked. */
  #unconfirmed: (Sighting & { likeness: number })[] = [];

  constructor(
    readonly id: number,
    readonly start: number,
    public face: Face,
    public thumbnail: Image,
    private readonly settings: TrailSettings,
  ) {
    this.evidence = new Evidence(settings.keep);
    this.#embeddedAt = start;
  }

  wantsEmbedding(face: Face, time: number): boolean {
    if (this.suspect) return isDue(time, this.#embeddedAt, Math.min(SECOND_LOOK, this.settings.embedEvery));
    return isDue(time, this.#embeddedAt, this.settings.embedEvery) || worthOf(face) > CLEARLY_BETTER * this.#bestWorth;
  }

  see(face: Face, thumbnail: Image, time: number, likeness: number): void {
    this.face = face;
    this.thumbnail = thumbnail;
    this.end = undefined;
    this.#unconfirmed.push({ time, box: face.box, likeness });
  }

  confirm(face: DescribedFace, time: number): void {
    this.evidence.add(face);
    this.suspect = undefined;
    this.#embeddedAt = time;
    this.#bestWorth = Math.max(this.#bestWorth, worthOf(face));
    this.#settle(this.#unconfirmed.splice(0));
  }

  doubt(face: DescribedFace, time: number): void {
    this.suspect = face;
    this.#embeddedAt = time;
  }

  /** Ends this trail where its look changed most since it last fitted, and gives the rest, with `face`, to a new one. */
  split(id: number, face: DescribedFace): Trail {
    const before = this.#unconfirmed.filter(({ time }) => time <= this.#embeddedAt);
    const middle = (before[0].time + this.#embeddedAt) / 2;
    const scores = before.map(({ time, likeness }) => likeness + PULL_TO_MIDDLE * Math.abs(time - middle));
    const rest = this.#unconfirmed.splice(scores.indexOf(Math.min(...scores)));
    const next = new Trail(id, rest[0].time, this.face, this.thumbnail, this.settings);
    next.#unconfirmed = rest;
    next.confirm(face, rest[rest.length - 1].time);
    next.end = this.end;
    this.suspect = undefined;
    this.end = next.start;
    return next;
  }

  /** A trail that was lost keeps the time when it was. */
  close(time: number): void {
    this.end ??= time;
    this.#settle(this.#unconfirmed.splice(0));
  }

  #settle(sightings: readonly Sighting[]): void {
    if (this.settings.sightings) for (const { time, box } of sightings) this.sightings.push({ time, box });
  }
}
