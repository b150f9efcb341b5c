// FaceFilter's rotation search, as the paper has it.

import type { Picture } from "./picture";
import { scaleSteps, wholeView } from "./scales";
import { type Sighting, sight } from "./sighting";
import type { Detection, Detector, Image } from "./types";

const STEP_DEGREES = 14;
const STEPS = 25;
/** A detector's ordinary threshold. The paper's search takes no second look. */
const FOUND = 0.5;

export interface PaperSearchResult {
  found: boolean;
  /** Degrees that the photo was turned anticlockwise; 0 when nothing was found. */
  turn: number;
  /** The turned photo in which a face was found, or else the unturned one. */
  image: Image;
  /** In the photo's own coordinates. */
  detections: Detection[];
}

export async function turnUntilFound(
  picture: Picture,
  detector: Detector,
): Promise<{ turn: number; sightings: Sighting[] }> {
  const [finest] = scaleSteps(picture, detector);
  for (let turn = 0; turn <= STEPS * STEP_DEGREES; turn += STEP_DEGREES) {
    const seen = await sight(picture, wholeView(picture, turn, finest, detector), detector);
    const sightings = seen.filter(({ score }) => score >= FOUND);
    if (sightings.length > 0) return { turn, sightings };
  }
  return { turn: 0, sightings: [] };
}

/** Tries the photo upright, then turns it 14 degrees at a time, up to 25 times, until the detector fires. */
export async function paperSearch(picture: Picture, detector: Detector): Promise<PaperSearchResult> {
  const { turn, sightings } = await turnUntilFound(picture, detector);
  const view = wholeView(picture, turn, 1, detector);
  return {
    found: sightings.length > 0,
    turn,
    image: turn === 0 ? picture.image : picture.draw({ ...view, size: Math.ceil(view.span) }),
    detections: sightings.map(({ box, score, landmarks }) => ({ box, score, landmarks })),
  };
}
