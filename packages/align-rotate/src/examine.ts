// The closer look at a possible face: is it one, and which way up?
//
// A detector also fires on faces that are sideways or upside down, and then puts the eyes in the wrong places. So
// each way up is a hypothesis. It is followed to where the detector's own keypoints lead, and weighed in log-odds.

import type { Picture } from "./picture";
import { qualityOf } from "./quality";
import { viewSizesOf } from "./scales";
import { type Guess, rollOf, type Sighting, sight } from "./sighting";
import type { Detector, Face, Landmarker, Landmarks } from "./types";
import { distanceBetween, mapLandmarks, meanPoint, viewToPhoto, wrapDegrees } from "./view";

export interface FaceFinders {
  detector: Detector;
  /** Sharpens the landmarks, and is the better judge of which way up a face is. */
  landmarker?: Landmarker;
}

export interface Hypothesis extends Sighting {
  yaw: number;
  /** Log-odds that this is a face, this way up. */
  evidence: number;
}

/** The least evidence for a face. */
export const ENOUGH = 0.5;
/** Faces the wrong way up stay below this, so no other way is tried. */
const CERTAIN = 4.5;
/** Most faces in photos are upright, which settles close calls. */
const UPRIGHT = { within: 50, bonus: 1 };
/** Below this score in close-up, the landmarker is not worth running. */
const PROMISING = 0.3;
/** A close-up is repeated while it moves the face by more than this. */
const SETTLED = { degrees: 20, widths: 0.2, looks: 3 };
/** Ways up that differ by less than this many degrees are the same. */
const SAME_WAY = 35;

function logOdds(score: number): number {
  const bounded = Math.min(Math.max(score, 1e-4), 1 - 1e-4);
  return Math.log(bounded / (1 - bounded));
}

function turnBetween(a: Guess, b: Guess): number {
  return Math.abs(wrapDegrees(a.roll - b.roll));
}

async function closeUp(picture: Picture, guess: Guess, detector: Detector): Promise<Sighting | undefined> {
  const [size] = viewSizesOf(detector);
  const drawnWidth = Math.min(0.6 * size, 8 * detector.smallestFace);
  const view = { centre: guess.centre, span: (guess.width * size) / drawnWidth, roll: guess.roll, size };
  return (await sight(picture, view, detector))
    .filter(({ centre }) => distanceBetween(centre, guess.centre) < 0.5 * guess.width)
    .filter(({ width }) => width > 0.4 * guess.width && width < 2 * guess.width)
    .sort((a, b) => b.score - a.score)[0];
}

/** Follows the keypoints until they agree with the view that they were found in. */
async function settle(picture: Picture, start: Guess, detector: Detector): Promise<Sighting | undefined> {
  let guess = start;
  for (let look = 1; ; look++) {
    const seen = await closeUp(picture, guess, detector);
    if (!seen || look === SETTLED.looks) return seen;
    const moved = Math.max(distanceBetween(seen.centre, guess.centre), Math.abs(seen.width - guess.width));
    if (turnBetween(seen, guess) < SETTLED.degrees && moved < SETTLED.widths * seen.width) return seen;
    guess = seen;
  }
}

/** The nose stands out from the face by about half the distance between the eyes. */
function yawOf({ leftEye, rightEye, nose, leftMouth, rightMouth }: Landmarks, roll: number): number {
  const middle = meanPoint(leftEye, rightEye, leftMouth, rightMouth);
  const radians = (roll * Math.PI) / 180;
  const offset = (nose.x - middle.x) * Math.cos(radians) + (nose.y - middle.y) * Math.sin(radians);
  return (Math.atan2(offset, 0.5 * distanceBetween(leftEye, rightEye)) * 180) / Math.PI;
}

export async function weigh(picture: Picture, seen: Sighting, landmarker?: Landmarker): Promise<Hypothesis> {
  if (!landmarker) return { ...seen, yaw: yawOf(seen.landmarks, seen.roll), evidence: logOdds(seen.score) };
  const view = { centre: seen.centre, span: landmarker.span * seen.width, roll: seen.roll, size: landmarker.viewSize };
  const fit = await landmarker.fit(picture.draw(view));
  const landmarks = mapLandmarks(fit.landmarks, (point) => viewToPhoto(view, point));
  const evidence = logOdds(seen.score) + logOdds(fit.score);
  return { ...seen, landmarks, roll: rollOf(landmarks), yaw: fit.yaw, evidence };
}

/** The best way up for the face near `guess`, starting from its roll plus each of `turns`. */
export async function examine(
  picture: Picture,
  guess: Guess,
  turns: readonly number[],
  { detector, landmarker }: FaceFinders,
): Promise<Hypothesis | undefined> {
  const standing = ({ evidence, roll }: Hypothesis): number =>
    evidence + (Math.abs(roll) < UPRIGHT.within ? UPRIGHT.bonus : -UPRIGHT.bonus);
  const weighed: Sighting[] = [];
  let best: Hypothesis | undefined;
  for (const turn of turns) {
    const seen = await settle(picture, { ...guess, roll: guess.roll + turn }, detector);
    if (!seen || seen.score < PROMISING) continue;
    if (weighed.some((other) => turnBetween(other, seen) < SAME_WAY && other.score >= seen.score)) continue;
    weighed.push(seen);
    const hypothesis = await weigh(picture, seen, landmarker);
    if (hypothesis.evidence >= CERTAIN) return hypothesis;
    if (hypothesis.evidence >= ENOUGH && (!best || standing(hypothesis) > standing(best))) best = hypothesis;
  }
  return best;
}

export function toFace(picture: Picture, { box, landmarks, roll, yaw, centre, width, evidence }: Hypothesis): Face {
  const quality = qualityOf(picture, { centre, span: width, roll });
  return { box, score: 1 / (1 + Math.exp(-evidence)), landmarks, roll, yaw, quality };
}
