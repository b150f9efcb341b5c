import type { Picture } from "./picture";
import type { View } from "./view";

const SAMPLE_SIZE = 48;
/** Faces this wide lose nothing to their size; narrower ones lose in proportion. */
const FULL_WIDTH = 80;
/** The ratio of fine to coarse detail in an ordinary sharp face. */
const SHARP = 0.33;

/** Fine detail as a share of coarse detail, which does not depend on brightness or contrast. */
function sharpnessOf(grey: Float32Array): number {
  let [fine, coarse] = [0, 0];
  const bend = (at: number, reach: number): number =>
    4 * grey[at] -
    grey[at - reach] -
    grey[at + reach] -
    grey[at - reach * SAMPLE_SIZE] -
    grey[at + reach * SAMPLE_SIZE];
  for (let row = 2; row < SAMPLE_SIZE - 2; row++) {
    for (let at = row * SAMPLE_SIZE + 2; at < (row + 1) * SAMPLE_SIZE - 2; at++) {
      fine += bend(at, 1) ** 2;
      coarse += bend(at, 2) ** 2;
    }
  }
  // Without detail at the pixel's own scale, the ratio tends to a quarter.
  return coarse === 0 ? 0 : Math.max(0, Math.sqrt(fine / coarse) - 0.25) / (1 - 0.25);
}

/** From 0 to 1: the product of a size term and a sharpness term. `face` is the face's own box, upright. */
export function qualityOf(picture: Picture, face: Omit<View, "size">): number {
  const { data } = picture.draw({ ...face, span: 0.8 * face.span, size: SAMPLE_SIZE }, "edge");
  const grey = new Float32Array(SAMPLE_SIZE * SAMPLE_SIZE);
  for (let at = 0; at < grey.length; at++) grey[at] = data[3 * at] + 2 * data[3 * at + 1] + data[3 * at + 2];
  return Math.min(1, face.span / FULL_WIDTH) * Math.min(1, sharpnessOf(grey) / SHARP);
}
