// Running the detector on a view, with its results in the photo's own coordinates.

import { boxAround, centreOf } from "./boxes";
import type { Picture } from "./picture";
import type { Detection, Detector, Landmarks, Point } from "./types";
import { directionOf, distanceBetween, mapLandmarks, meanPoint, type View, viewToPhoto } from "./view";

/** Where a face may be. */
export interface Guess {
  centre: Point;
  width: number;
  roll: number;
}

export interface Sighting extends Guess, Detection {}

/** From the eye line and the line down to the mouth together, since the first vanishes in profile. */
export function rollOf({ leftEye, rightEye, leftMouth, rightMouth }: Landmarks): number {
  const [eyes, mouth] = [meanPoint(leftEye, rightEye), meanPoint(leftMouth, rightMouth)];
  return directionOf(rightEye.x - leftEye.x + (mouth.y - eyes.y), rightEye.y - leftEye.y - (mouth.x - eyes.x));
}

export async function sight(picture: Picture, view: View, detector: Detector): Promise<Sighting[]> {
  const step = view.span / view.size;
  return (await detector.detect(picture.draw(view, "edge"))).map(({ box, score, landmarks: seen }) => {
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

/** Two faces cannot be this close, so these are one face seen twice, or a face and a part of it. */
export function coincide(a: Guess, b: Guess): boolean {
  return distanceBetween(a.centre, b.centre) < 0.45 * Math.max(a.width, b.width);
}
