import type { Picture } from "./picture";
import type { Image, Landmarks } from "./types";
import { directionOf, meanPoint, pointsOf, type View } from "./view";

/** The crop that a network expects. */
export interface Alignment {
  /** The crop's side, in pixels. */
  size: number;
  /** Where the landmarks belong, in fractions of the side. */
  template: Landmarks;
}

/** The view that puts `landmarks` nearest to the template, by least squares over shift, turn and scale. */
export function alignedView(landmarks: Landmarks, { size, template }: Alignment): View {
  const [wanted, found] = [pointsOf(template), pointsOf(landmarks)];
  const [from, to] = [meanPoint(...wanted), meanPoint(...found)];
  let [dot, cross, spread] = [0, 0, 0];
  wanted.forEach((point, index) => {
    const [u, v] = [point.x - from.x, point.y - from.y];
    const [x, y] = [found[index].x - to.x, found[index].y - to.y];
    dot += u * x + v * y;
    cross += u * y - v * x;
    spread += u * u + v * v;
  });
  const [cos, sin] = [dot / spread, cross / spread];
  const [u, v] = [0.5 - from.x, 0.5 - from.y];
  return {
    centre: { x: to.x + cos * u - sin * v, y: to.y + sin * u + cos * v },
    span: Math.hypot(cos, sin),
    roll: directionOf(cos, sin),
    size,
  };
}

/** A face's crop, as RGB. */
export function alignFace(picture: Picture, face: { landmarks: Landmarks }, alignment: Alignment): Image {
  return picture.draw(alignedView(face.landmarks, alignment));
}
