// The two pixel loops: drawing a view, and halving an image.

import type { Image } from "./types";
import { type View, viewToPhoto } from "./view";

/** What lies beyond the image's edge: black, or the nearest edge pixel. */
export type Surround = "black" | "edge";

const ONE = 0x10000;

function channelsOf({ data, width, height }: Image): number {
  return data.length / (width * height);
}

/** Draws a view as RGB by bilinear sampling. `source` is the photo reduced `reduction` times. */
export function warp(source: Image, reduction: number, view: View, surround: Surround): Image {
  const { data, width, height } = source;
  const { size } = view;
  const channels = channelsOf(source);
  const stride = width * channels;
  const pixels = new Uint8Array(size * size * 3);
  const first = viewToPhoto(view, { x: 0.5, y: 0.5 });
  const right = viewToPhoto(view, { x: 1.5, y: 0.5 });
  const below = viewToPhoto(view, { x: 0.5, y: 1.5 });
  const [stepX, stepY] = [(right.x - first.x) / reduction, (right.y - first.y) / reduction];
  const [lastX, lastY] = [width - 1, height - 1];
  const black = surround === "black";

  for (let row = 0, out = 0; row < size; row++) {
    let x = (first.x + row * (below.x - first.x)) / reduction - 0.5;
    let y = (first.y + row * (below.y - first.y)) / reduction - 0.5;
    for (let column = 0; column < size; column++, x += stepX, y += stepY, out += 3) {
      let atX = x;
      let atY = y;
      let across = channels;
      let down = stride;
      if (x < 0 || y < 0 || x >= lastX || y >= lastY) {
        if (black && (x < -0.5 || y < -0.5 || x > lastX + 0.5 || y > lastY + 0.5)) continue;
        atX = Math.min(Math.max(x, 0), lastX);
        atY = Math.min(Math.max(y, 0), lastY);
        if (atX === lastX) across = 0;
        if (atY === lastY) down = 0;
      }
      const left = atX | 0;
      const top = atY | 0;
      const toRight = ((atX - left) * 256 + 0.5) | 0;
      const toBottom = ((atY - top) * 256 + 0.5) | 0;
      const w11 = toRight * toBottom;
      const w10 = (toBottom << 8) - w11;
      const w01 = (toRight << 8) - w11;
      const w00 = ONE - w01 - w10 - w11;
      const a = top * stride + left * channels;
      const b = a + across;
      const c = a + down;
      const d = c + across;
      pixels[out] = (data[a] * w00 + data[b] * w01 + data[c] * w10 + data[d] * w11 + 0x8000) >> 16;
      pixels[out + 1] = (data[a + 1] * w00 + data[b + 1] * w01 + data[c + 1] * w10 + data[d + 1] * w11 + 0x8000) >> 16;
      pixels[out + 2] = (data[a + 2] * w00 + data[b + 2] * w01 + data[c + 2] * w10 + data[d + 2] * w11 + 0x8000) >> 16;
    }
  }
  return { width: size, height: size, data: pixels };
}

/** Each RGB pixel is the mean of four. An odd last row or column counts twice. */
export function halve(source: Image): Image {
  const { data } = source;
  const channels = channelsOf(source);
  const stride = source.width * channels;
  const [width, height] = [Math.ceil(source.width / 2), Math.ceil(source.height / 2)];
  const whole = source.width >> 1;
  const pixels = new Uint8Array(width * height * 3);
  for (let row = 0, out = 0; row < height; row++) {
    const down = 2 * row + 1 < source.height ? stride : 0;
    for (let column = 0, a = 2 * row * stride; column < width; column++, a += 2 * channels, out += 3) {
      const b = column < whole ? a + channels : a;
      const c = a + down;
      const d = b + down;
      pixels[out] = (data[a] + data[b] + data[c] + data[d] + 2) >> 2;
      pixels[out + 1] = (data[a + 1] + data[b + 1] + data[c + 1] + data[d + 1] + 2) >> 2;
      pixels[out + 2] = (data[a + 2] + data[b + 2] + data[c + 2] + data[d + 2] + 2) >> 2;
    }
  }
  return { width, height, data: pixels };
}
