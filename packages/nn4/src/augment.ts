import type { Random } from "@rrnn/core/contracts";
import { INPUT_SIZE } from "./architecture";

/** The bytes of one aligned crop: 96 x 96 RGB. */
export const CROP_BYTES = INPUT_SIZE * INPUT_SIZE * 3;

const LARGEST_SHIFT = 3;
const LARGEST_CONTRAST_CHANGE = 0.25;
const LARGEST_BRIGHTNESS_CHANGE = 0.12;
const LARGEST_COLOUR_CAST = 0.08;

/** Writes a crop into `input` as the network takes it, in [0, 1]. */
export function writeCrop(crop: Uint8Array | Uint8ClampedArray, input: Float32Array): void {
  for (let index = 0; index < CROP_BYTES; index++) input[index] = crop[index] / 255;
}

/** As `writeCrop`, but mirrored half of the time, shifted a little, and in other light. */
export function writeAugmentedCrop(crop: Uint8Array, input: Float32Array, random: Random): void {
  const upTo = (largest: number): number => (2 * random.next() - 1) * largest;
  const shift = (): number => random.integer(2 * LARGEST_SHIFT + 1) - LARGEST_SHIFT;
  const inside = (position: number): number => Math.min(INPUT_SIZE - 1, Math.max(0, position));
  const [mirrored, across, down] = [random.next() < 0.5, shift(), shift()];
  const contrast = 1 + upTo(LARGEST_CONTRAST_CHANGE);
  const middle = 0.5 + upTo(LARGEST_BRIGHTNESS_CHANGE);
  const [red, green, blue] = [0, 1, 2].map(() => {
    const cast = 1 + upTo(LARGEST_COLOUR_CAST);
    return new Float32Array(256).map((_, level) =>
      Math.min(1, Math.max(0, ((level / 255 - 0.5) * contrast + middle) * cast)),
    );
  });
  for (let y = 0, to = 0; y < INPUT_SIZE; y++) {
    const row = inside(y + down) * INPUT_SIZE;
    for (let x = 0; x < INPUT_SIZE; x++) {
      const from = 3 * (row + inside((mirrored ? INPUT_SIZE - 1 - x : x) + across));
      input[to++] = red[crop[from]];
      input[to++] = green[crop[from + 1]];
      input[to++] = blue[crop[from + 2]];
    }
  }
}
