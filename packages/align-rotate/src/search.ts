// Finds every face in a photo: a few detector passes propose, and a closer look at each proposal decides.

import { check, is } from "@rrnn/core/internal";
import { overlapArea } from "./boxes";
import { examine, type FaceFinders, type Hypothesis, toFace, weigh } from "./examine";
import { faceWidth } from "./measures";
import { turnUntilFound } from "./paper-search";
import type { Picture } from "./picture";
import { frameView, SMALLEST_PIXELS, scaleSteps, smallestFaceIn, tilesAt, wholeView } from "./scales";
import { coincide, type Guess, propose, type Sighting, sight } from "./sighting";
import { AT_ONCE, together } from "./together";
import type { Face } from "./types";
import { distanceBetween, meanPoint, pointsOf, type View } from "./view";

const SEARCH_MODES = ["auto", "upright", "quick", "paper"] as const;

/**
 * `auto` finds faces at any angle, `upright` assumes that none is turned far, `quick` also passes over the hardest
 * faces, and `paper` is FaceFilter's search. `upright` still follows a tilt of up to about 60°.
 */
export type SearchMode = (typeof SEARCH_MODES)[number];

export interface SearchOptions extends FaceFinders {
  /** Default: auto. */
  search?: SearchMode;
  /** The width of the smallest face to look for, in pixels. Default: 1/80 of the longer side, and at least 24. */
  smallestFace?: number;
}

/** The least `smallestFace`, in pixels. */
export const LEAST_FACE = 8;
export const SEARCH: is.Schema<SearchMode> = is.oneOf(SEARCH_MODES);
export const SMALLEST_FACE: is.Schema<number> = is.numberThat(`at least ${LEAST_FACE} pixels`, (n) => n >= LEAST_FACE);
const AS_SEEN = [0];
const EVERY_WAY = [0, 180, 90, 270];
/** Faces at any angle are looked for down to this share of the longer side. */
const SMALLEST_TURNED = 1 / 12;
/** A turned face needs more pixels than an upright one to be noticed. */
const TURNED_FACE_SCALE = 4 / 3;
/** A photo with a face wider than this share of its longer side is a portrait, and gets no turned pass. */
const PORTRAIT = 1 / 3;
/** With a proposer, each network first looks for faces from this share of the longer side. */
const REACH = { detector: 1 / 17, proposer: 1 / 49 };
/** Proposals count down to this share of the smallest face, so that it is not borderline. Smaller ones are badly placed. */
const SPARE = 0.85;
/** What only the proposer sees is taken for a part of a known face that covers this share of it. */
const PART = 0.3;
/** Boxes whose widths differ by less than this factor can be of one thing. */
const SAME_SIZE = 1.6;
/** For a hard face that fills the frame, such as a tightly cropped profile. Each is tried only if nothing is found. */
const LAST_LOOKS = [
  { margin: 1.4, roll: 0 },
  { margin: 1.8, roll: 20 },
  { margin: 1.8, roll: -20 },
];

function alike(a: Guess, b: Guess): boolean {
  return coincide(a, b) && Math.max(a.width / b.width, b.width / a.width) < SAME_SIZE;
}

/** The guesses, best first, in groups that can be looked at together. One near a better one waits for its verdict. */
function* wavesOf(sightings: Sighting[], needsLook: (guess: Sighting) => boolean): Generator<Sighting[]> {
  const waiting = new Set(sightings.sort((a, b) => b.score - a.score));
  while (waiting.size > 0) {
    const [wave, open]: Sighting[][] = [[], []];
    for (const guess of waiting) {
      if (wave.length === AT_ONCE) break;
      const isNear = (other: Guess): boolean =>
        distanceBetween(other.centre, guess.centre) < Math.max(other.width, guess.width);
      if (!open.some(isNear)) {
        waiting.delete(guess);
        if (!needsLook(guess)) continue;
        wave.push(guess);
      }
      open.push(guess);
    }
    yield wave;
  }
}

async function searchViews(picture: Picture, finders: SearchOptions): Promise<Hypothesis[]> {
  const { detector, search = "auto", smallestFace } = finders;
  const anyAngle = search === "auto";
  const longer = Math.max(picture.width, picture.height);
  const smallest = smallestFace ?? smallestFaceIn(picture);
  let examined: Sighting[] = [];
  let faces: Hypothesis[] = [];

  const needsLook = (guess: Sighting): boolean =>
    // Part of a known face needs no look, but a box around one may be a larger face that it was a part of.
    !faces.some((face) => coincide(face, guess) && guess.width < SAME_SIZE * face.width) &&
    // The proposer's word is new evidence, even where the detector has looked already.
    !examined.some((other) => alike(other, guess) && (other.proposed || !guess.proposed));
  const lookAt = (guess: Sighting): Promise<Hypothesis | undefined> => {
    const mayBeTurned = anyAngle && guess.width > 0.7 * SMALLEST_TURNED * longer;
    return examine(picture, guess, mayBeTurned ? EVERY_WAY : AS_SEEN, finders);
  };
  const accept = (found: Hypothesis): void => {
    if (faces.some((face) => coincide(face, found) && face.odds >= found.odds)) return;
    const covers = ({ box }: Hypothesis): boolean => overlapArea(box, found.box) > PART * found.width ** 2;
    if (found.score === 0 && faces.some(covers)) return;
    faces = [...faces.filter((face) => !coincide(face, found)), found];
  };
  const considerAll = async (sightings: Sighting[]): Promise<void> => {
    for (const wave of wavesOf(sightings, needsLook)) {
      examined.push(...wave);
      for (const found of await Promise.all(wave.map(lookAt))) if (found) accept(found);
    }
  };
  const pass = async (views: readonly View[]): Promise<void> =>
    considerAll((await together(views, (view) => sight(picture, view, detector))).flat());

  const proposer = search !== "quick" && smallest < REACH.detector * longer ? detector.proposer : undefined;
  const finest = tilesAt(picture, smallest / detector.smallestFace, detector);
  // In a large photo the finest pass costs the most, so it waits until the others have shown what kind of photo this is.
  const waits = proposer && !smallestFace && finest.length > 1;
  const steps = scaleSteps(picture, detector, waits ? REACH.detector * longer : smallest);
  const first = smallestFace ?? Math.max(SPARE * SMALLEST_PIXELS, REACH.proposer * longer);
  // The second scale is for large faces that the detector finds too hard.
  const widths = REACH.detector * longer > 2 * first ? [first, REACH.detector * longer] : [first];
  const [, proposals] = await Promise.all([
    pass(steps.flatMap((step) => tilesAt(picture, step, detector))),
    proposer && propose(picture, widths, proposer),
  ]);
  if (proposals) {
    await considerAll(proposals.filter(({ width }) => width > SPARE * smallest));
    // In a group of large faces, the finest pass would add only distant bystanders.
    const isCloseGroup = faces.length > 1 && faces.every(({ width }) => width > 2 * first);
    if (waits && !isCloseGroup) await pass(finest);
  }
  const turnedStep = Math.max(steps[0], (SMALLEST_TURNED * longer) / (TURNED_FACE_SCALE * detector.smallestFace));
  const turned = (roll: number): View => wholeView(picture, roll, turnedStep, detector);
  if (anyAngle && !faces.some(({ width }) => width > PORTRAIT * longer)) await pass([turned(180)]);
  if (anyAngle && faces.length === 0) await pass([turned(90), turned(270)]);
  for (const { margin, roll } of LAST_LOOKS) {
    if (faces.length > 0) break;
    examined = [];
    await pass([frameView(picture, margin, roll, detector)]);
  }
  return faces;
}

/**
 * Each face once, in the photo's own coordinates.
 *
 * First the detector runs on upright tiles, and in photos over about 400 pixels its proposer adds small and hard faces.
 * Unless the photo is a portrait, one more pass sees it upside down. If nothing is found, it is seen sideways, and with
 * a margin. Then each proposal gets a close-up, the landmarker sharpens its landmarks, and a judge says whether it is a
 * person's face. While doubt remains, the other ways up are tried. A proposal that the detector cannot confirm needs
 * higher odds, and may have only rough landmarks.
 *
 * This function has no quality model, so it grades faces by plain limits on size, light and sharpness.
 */
export async function findFaces(picture: Picture, finders: SearchOptions): Promise<Face[]> {
  const { search = "auto", smallestFace = LEAST_FACE } = finders;
  check("search", search, SEARCH);
  check("smallestFace", smallestFace, SMALLEST_FACE);
  if (search !== "paper") return (await searchViews(picture, finders)).map((face) => toFace(picture, face));
  const faces: Face[] = [];
  for (const seen of (await turnUntilFound(picture, finders.detector)).sightings) {
    faces.push(toFace(picture, await weigh(picture, seen, finders)));
  }
  return faces;
}

/** Finds a face again near where it was in an earlier frame, or gives null. */
export async function followFace(picture: Picture, previous: Face, finders: FaceFinders): Promise<Face | null> {
  const guess = {
    centre: meanPoint(...pointsOf(previous.landmarks)),
    width: faceWidth(previous.landmarks),
    roll: previous.roll,
  };
  const found = await examine(picture, guess, AS_SEEN, finders);
  return found ? toFace(picture, found) : null;
}
