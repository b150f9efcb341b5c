// The operations that need no kernel.

import { sizeOf } from "@rrnn/core/internal";
import type { Placed } from "./layout";

export function pad(
  source: Placed,
  target: Placed,
  top: number,
  left: number,
  filling: number,
  floats: Float32Array,
): void {
  const [height, width, channels] = source.size;
  const [, across, depth] = target.size;
  // Without more channels, a row moves in one piece.
  const [pieces, length] = depth === channels ? [1, width * channels] : [width, channels];
  let written = target.start;
  for (let row = 0; row < height; row++) {
    for (let piece = 0, at = source.start + row * source.pitch; piece < pieces; piece++, at += length) {
      const start = target.start + ((row + top) * across + left + piece) * depth;
      floats.fill(filling, written, start);
      if (at !== start) floats.copyWithin(start, at, at + length);
      written = start + length;
    }
  }
  floats.fill(filling, written, target.start + sizeOf(target.size));
}

export function concat(parts: readonly Placed[], target: Placed, floats: Float32Array): void {
  for (let pixel = 0, out = target.start; pixel < target.size[0] * target.size[1]; pixel++) {
    for (const { start, size } of parts) {
      floats.copyWithin(out, start + pixel * size[2], start + (pixel + 1) * size[2]);
      out += size[2];
    }
  }
}

export function resize(source: Placed, target: Placed, floats: Float32Array): void {
  const [height, width, channels] = source.size;
  const [down, across] = target.size;
  for (let row = 0, out = target.start; row < down; row++) {
    const y = Math.min(Math.max(((row + 0.5) * height) / down - 0.5, 0), height - 1);
    const [below, toBelow] = [(Math.ceil(y) - Math.floor(y)) * width * channels, y % 1];
    for (let column = 0; column < across; column++) {
      const x = Math.min(Math.max(((column + 0.5) * width) / across - 0.5, 0), width - 1);
      const [right, toRight] = [(Math.ceil(x) - Math.floor(x)) * channels, x % 1];
      const start = source.start + (Math.floor(y) * width + Math.floor(x)) * channels;
      for (let at = start; at < start + channels; at++) {
        const upper = floats[at] + toRight * (floats[at + right] - floats[at]);
        const lower = floats[at + below] + toRight * (floats[at + below + right] - floats[at + below]);
        floats[out++] = upper + toBelow * (lower - upper);
      }
    }
  }
}
