import { RrnnError } from "@rrnn/core/errors";
import type { Image } from "./types";
import type { View } from "./view";
import { halve, type Surround, warp } from "./warp";

/** Bilinear sampling aliases when it skips more source pixels than this, so a reduction is sampled instead. */
const LONGEST_STEP = 1.7;

/** Fails with INVALID_ARGUMENT unless `image` is RGB or RGBA pixels of its stated size. */
export function checkImage(image: Image): void {
  const { width, height, data } = image ?? {};
  const sized = Number.isInteger(width) && Number.isInteger(height) && width > 0 && height > 0;
  if (!sized || !ArrayBuffer.isView(data) || data.BYTES_PER_ELEMENT !== 1) {
    throw new RrnnError("INVALID_ARGUMENT", "An image is { width, height, data }, with a byte for each channel.");
  }
  if (data.length !== width * height * 3 && data.length !== width * height * 4) {
    throw new RrnnError(
      "INVALID_ARGUMENT",
      `A ${width}x${height} image has ${width * height * 3} bytes as RGB or ${width * height * 4} as RGBA, ` +
        `but this one has ${data.length}.`,
    );
  }
}

/** An image that draws views of itself at any scale. It keeps the reductions that those need. */
export class Picture {
  readonly width: number;
  readonly height: number;
  readonly #levels: Image[];

  constructor(image: Image) {
    checkImage(image);
    const { width, height, data } = image;
    this.width = width;
    this.height = height;
    // One array type keeps the pixel loops fast.
    this.#levels = [{ width, height, data: new Uint8Array(data.buffer, data.byteOffset, data.length) }];
  }

  get image(): Image {
    return this.#levels[0];
  }

  /** The view as an RGB image. */
  draw(view: View, surround: Surround = "black"): Image {
    const level = Math.max(0, Math.ceil(Math.log2(view.span / view.size / LONGEST_STEP)));
    if (
      !Number.isFinite(level + view.centre.x + view.centre.y + view.roll) ||
      !(Number.isInteger(view.size) && view.span > 0)
    ) {
      throw new RrnnError(
        "INVALID_ARGUMENT",
        `A view needs finite numbers, a span above 0 and a whole size, not ${JSON.stringify(view)}.`,
      );
    }
    while (this.#levels.length <= level) this.#levels.push(halve(this.#levels[this.#levels.length - 1]));
    return warp(this.#levels[level], 2 ** level, view, surround);
  }
}
