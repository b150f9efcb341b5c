// The one rule that says "same person", with every rate and every count of chances that it is used with.
//
// With F the calibration's impostor rate, a stranger who has some number of chances stays further than a distance with
// the probability (1 - F(distance))^chances. That is the confidence, and a match needs 1 - falseMatchRate of it.
// Whatever makes a decision stricter does so by giving the stranger more chances.

import type { Calibration } from "@rrnn/core/contracts";
import {
  checkCalibration,
  checkFalseMatchRate,
  confidenceOf,
  distanceAt,
  impostorRate,
  pairRateFor,
} from "./thresholds";

/** Each is the share of strangers who may pass. */
export const RATES = {
  /** As the same person as another face, or as the face that a track showed a moment ago. */
  pair: 0.001,
  /** As anyone in a gallery. */
  gallery: 0.01,
  /** As a member of any group in an album. */
  album: 0.1,
  /** As a track's person, after the face was lost or the picture jumped. */
  rejoin: 1e-5,
  /** As a usual face of the person whom they were enrolled as. */
  usual: 0.05,
} as const;

/** Nobody is in two places, so two faces seen at once are one person only against this many times the chances. */
export const BEYOND_DOUBT = 1000;

/** How many of a face's nearest people `galleryChances` reads. */
export const NEAREST_PEOPLE = 8;

/** A few faces cannot show how alike their kind is, and a family's or a studio's are far more so than most. */
const FEWEST_CHANCES = 500;

/** How many faces there would have to be for the person of this rank to come so near by chance, times `weight`. */
function nearness(rule: Rule, distances: readonly number[], rank: number, weight: number): number {
  return rank <= distances.length ? weight / rule.impostorRate(distances[rank - 1]) : 0;
}

/** `distances` are to the face's nearest people, rising. The result is large when two are about equally near. */
export function tieChances(rule: Rule, distances: readonly number[]): number {
  return nearness(rule, distances, 2, 0.5);
}

/** More people can only raise the result. */
export function galleryChances(rule: Rule, faces: number, distances: readonly number[] = []): number {
  return Math.max(
    FEWEST_CHANCES,
    // A calibration holds among faces of one kind, and in a mixed gallery only some are of the stranger's.
    faces / 4,
    // The nearest people show how many are.
    nearness(rule, distances, NEAREST_PEOPLE, NEAREST_PEOPLE - 1),
    tieChances(rule, distances),
  );
}

/** `together` is for two groups that appear in the same photos. */
export function albumChances(rule: Rule, faces: number, together: boolean): number {
  const chances = FEWEST_CHANCES + faces;
  // An album's rate is lax, and beyond doubt must mean no less than it does in a gallery.
  return together ? chances * BEYOND_DOUBT * Math.max(1, rule.falseMatchRate / RATES.gallery) : chances;
}

/**
 * For a face against the mean of a group of `size`, in an album that is kept and named. One chance likeness is enough to
 * found a wrong group, and any pair of faces may be it, so a small group asks for far more. A large one asks what a small
 * gallery does.
 */
export function groupChances(rule: Rule, faces: number, size: number): number {
  const least = (FEWEST_CHANCES * rule.falseMatchRate) / RATES.gallery;
  return least + (faces * Math.min(faces, FEWEST_CHANCES / 2)) / size ** 3;
}

/**
 * Why a face has no name, or two faces are not the same person.
 *
 * - `empty gallery`: nobody is enrolled.
 * - `no match`: the nearest face is too far for a gallery of this size. It is the only reason that `verify` gives.
 * - `ambiguous`: the nearest person is near enough, but does not stand out from the next ones.
 * - `name taken`: a nearer face that is in view at the same time got the name, and this one would not match against
 *   1,000 times the chances, as a mirror image would. A face that has no name never takes one from another.
 * - `face changed`: in `watch`, the latest embedding did not fit the track. The next one settles whose face it is.
 * - `classifier disagrees`: the track matches one person's faces, and a video model chose another.
 *
 * For the last two, the confidence and the threshold are 0.
 */
export type Reason =
  "empty gallery" | "no match" | "ambiguous" | "name taken" | "face changed" | "classifier disagrees";

/** Grounds for giving a stranger this many chances. With Infinity, nothing matches. */
export interface Doubt {
  reason: Reason;
  chances: number;
}

/** Whether two faces are one person. */
export interface Verdict {
  /** Exactly when `distance <= threshold`, and exactly when `confidence >= 1 - falseMatchRate`. */
  same: boolean;
  distance: number;
  /** The largest distance that counts as the same person. */
  threshold: number;
  /** The share of strangers who would stay further away. */
  confidence: number;
  /** Present exactly when `same` is false. */
  reason?: Reason;
}

const ONE_CHANCE: readonly Doubt[] = [{ reason: "no match", chances: 1 }];

export class Rule {
  /** A shorter distance counts as this. One photo lands a little apart on two backends, and F must stay above 0. */
  readonly #floor: number;

  constructor(
    readonly calibration: Calibration,
    readonly falseMatchRate: number,
  ) {
    checkCalibration(calibration);
    checkFalseMatchRate(falseMatchRate);
    this.#floor = Math.max(distanceAt(calibration, 1e-9) / 20, distanceAt(calibration, 1e-200));
  }

  /** F, which is never 0. */
  impostorRate(distance: number): number {
    return impostorRate(this.calibration, Math.max(this.#floor, distance));
  }

  threshold(chances = 1): number {
    return distanceAt(this.calibration, pairRateFor(this.falseMatchRate, chances));
  }

  accepts(distance: number, chances = 1): boolean {
    return Math.max(this.#floor, distance) <= this.threshold(chances);
  }

  /** The doubt with the most chances decides. The reason is that of the first doubt that is enough to refuse. */
  judge(distance: number, doubts: readonly Doubt[] = ONE_CHANCE): Verdict {
    const chances = Math.max(...doubts.map((doubt) => doubt.chances));
    const floored = Math.max(this.#floor, distance);
    const [threshold, confidence] = [this.threshold(chances), confidenceOf(this.calibration, floored, chances)];
    const reason = doubts.find((doubt) => !this.accepts(distance, doubt.chances))?.reason;
    // At the threshold itself, rounding could put the confidence on the wrong side.
    const needed = 1 - this.falseMatchRate;
    if (!reason) return { same: true, distance, threshold, confidence: Math.max(confidence, needed) };
    const tooLow = Math.min(confidence, needed * (1 - Number.EPSILON));
    return { same: false, distance: floored, threshold, confidence: tooLow, reason };
  }
}
