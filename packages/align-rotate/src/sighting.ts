// Running the detector on a view, with its results in the photo's own coordinates.

import { boxAround, centreOf } from "./boxes";
import type { Picture } from "./picture";
import { tilesAt } from "./scales";
import { together } from "./together";
import type { Detection, Detector, Landmarks, Point, Proposer } from "./types";
import { directionOf, distanceBetween, mapLandmarks, meanPoint, type View, viewToPhoto } from "./view";

/** Where a face may be. */
export interface Guess {
  centre: Point;
  width: number;
  roll: number;
}

export interface Sighting extends Guess, Detection {
  /** The score that a proposer gave it. */
  proposed?: number;
}

/** From the eye line and the line down to the mouth together, since the first vanishes in profile. */
export function rollOf({ leftEye, rightEye, leftMouth, rightMouth }: Landmarks): number {
  const [eyes, mouth] = [meanPoint(leftEye, rightEye), meanPoint(leftMouth, rightMouth)];
  return directionOf(rightEye.x - leftEye.x + (mouth.y - eyes.y), rightEye.y - leftEye.y - (mouth.x - eyes.x));
}

export async function sight(picture: Picture, view: View, detector: Detector): Promise<Sighting[]> {
  const step = view.span / view.size;
  const detections = await detector.detect(picture.draw(view, "edge"));
  // A network's box can come out inside out, on a picture unlike those that it learned from.
  return detections
    .filter(({ box }) => box.width > 0 && box.height > 0)
    .map(({ box, score, landmarks: seen }) => {
      const centre = viewToPhoto(view, centreOf(box));
      const landmarks = mapLandmarks(seen, (point) => viewToPhoto(view, point));
      const width = (step * (box.width + box.height)) / 2;
      const sideways = Math.abs(Math.sin((view.roll * Math.PI) / 180)) > Math.SQRT1_2;
      const [across, down] = sideways ? [box.height, box.width] : [box.width, box.height];
      return {
        centre,
        width,
        roll: rollOf(landmarks),
        box: boxAround(centre, step * across, step * down),
        score,
        landmarks,
      };
    });
}

/** Where an upright face's landmarks usually are, in its widths from its centre. */
const USUAL: Landmarks = {
  leftEye: { x: -0.2, y: -0.12 },
  rightEye: { x: 0.2, y: -0.12 },
  nose: { x: 0, y: 0.1 },
  leftMouth: { x: -0.16, y: 0.3 },
  rightMouth: { x: 0.16, y: 0.3 },
};

/** What a proposer sees in an upright pass for faces from each of `widths`. Each face is taken for frontal. */
export async function propose(picture: Picture, widths: readonly number[], proposer: Proposer): Promise<Sighting[]> {
  const views = widths.flatMap((width) => tilesAt(picture, width / proposer.smallestFace, proposer));
  const proposeIn = async (view: View): Promise<Sighting[]> =>
    (await proposer.propose(picture.draw(view, "edge"))).map(({ box, score }) => {
      const centre = viewToPhoto(view, centreOf(box));
      const width = ((view.span / view.size) * (box.width + box.height)) / 2;
      const landmarks = mapLandmarks(USUAL, ({ x, y }) => ({ x: centre.x + x * width, y: centre.y + y * width }));
      return { centre, width, roll: 0, box: boxAround(centre, width), landmarks, score, proposed: score };
    });
  return (await together(views, proposeIn)).flat();
}

/** Two faces cannot be this close, so these are one face seen twice, or a face and a part of it. */
export function coincide(a: Guess, b: Guess): boolean {
  return distanceBetween(a.centre, b.centre) < 0.45 * Math.max(a.width, b.width);
}
