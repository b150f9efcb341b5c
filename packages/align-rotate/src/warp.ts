// Resampling an image along a grid. The pixel loop is in assembly/sample.ts; this feeds it block by block.

import { decodeKernel } from "@rrnn/core/internal";
import type { Image, Point } from "./types";
import { type View, viewToPhoto } from "./view";

/** What lies beyond the image's edge: black, or the nearest edge pixel. */
export type Surround = "black" | "edge";

/** The compiled kernel, in base64. The build fills it in. */
declare const SAMPLE_KERNEL: string;

interface Grid {
  width: number;
  height: number;
  /** Where the first output pixel is sampled, with the source's first pixel at (0, 0). */
  origin: Point;
  across: Point;
  down: Point;
}

/** The side of a block of output. Only the source under one block is copied, so memory stays small. */
const BLOCK = 384;
/** Room for the source under a block at a step of 2 and any angle, as RGBA, with what the kernel reads past it. */
const PATCH_BYTES = 4 * (3 * BLOCK) ** 2;
const MEMORY_PAGES = Math.ceil((PATCH_BYTES + 3 * BLOCK ** 2 + 16) / 65536);

type Loops = Record<"sample" | "halve", (...args: number[]) => void>;

let kernel: { bytes: Uint8Array; loops: Loops } | undefined;

function loadKernel(): NonNullable<typeof kernel> {
  const memory = new WebAssembly.Memory({ initial: MEMORY_PAGES });
  const code = decodeKernel(SAMPLE_KERNEL);
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(code), { env: { memory } });
  return { bytes: new Uint8Array(memory.buffer), loops: exports as Loops };
}

/** The first source pixel that positions from `start`, moved by each of `reaches`, touch, and how many they do. */
function extentOf(start: number, reaches: [number, number], size: number): [number, number] {
  const within = (position: number): number => Math.min(Math.max(position, 0), size - 1);
  const first = within(Math.floor(start + Math.min(reaches[0], 0) + Math.min(reaches[1], 0)));
  const last = within(Math.ceil(start + Math.max(reaches[0], 0) + Math.max(reaches[1], 0)));
  return [first, last - first + 1];
}

function resample(source: Image, grid: Grid, surround: Surround, loop: keyof Loops): Image {
  const { width, height, origin, across, down } = grid;
  kernel ??= loadKernel();
  const { bytes, loops } = kernel;
  const channels = source.data.length / (source.width * source.height);
  const pixels = new Uint8Array(width * height * 3);

  for (let top = 0; top < height; top += BLOCK) {
    for (let left = 0; left < width; left += BLOCK) {
      const [columns, rows] = [Math.min(BLOCK, width - left), Math.min(BLOCK, height - top)];
      const x = origin.x + left * across.x + top * down.x;
      const y = origin.y + left * across.y + top * down.y;
      const [patchX, patchWidth] = extentOf(x, [(columns - 1) * across.x, (rows - 1) * down.x], source.width);
      const [patchY, patchHeight] = extentOf(y, [(columns - 1) * across.y, (rows - 1) * down.y], source.height);
      for (let row = 0; row < patchHeight; row++) {
        const start = ((patchY + row) * source.width + patchX) * channels;
        bytes.set(source.data.subarray(start, start + patchWidth * channels), row * patchWidth * channels);
      }
      const steps = [x - patchX, y - patchY, across.x, across.y, down.x, down.y];
      loops[loop](
        0,
        patchWidth,
        patchHeight,
        channels,
        PATCH_BYTES,
        columns,
        rows,
        ...steps,
        surround === "black" ? 1 : 0,
      );
      for (let row = 0; row < rows; row++) {
        const start = PATCH_BYTES + row * columns * 3;
        pixels.set(bytes.subarray(start, start + columns * 3), ((top + row) * width + left) * 3);
      }
    }
  }
  return { width, height, data: pixels };
}

/** Draws a view as RGB. `source` is the photo reduced `reduction` times, so that steps are at most 2 pixels. */
export function warp(source: Image, reduction: number, view: View, surround: Surround): Image {
  const first = viewToPhoto(view, { x: 0.5, y: 0.5 });
  const stepTo = (pixel: Point): Point => {
    const { x, y } = viewToPhoto(view, pixel);
    return { x: (x - first.x) / reduction, y: (y - first.y) / reduction };
  };
  const origin = { x: first.x / reduction - 0.5, y: first.y / reduction - 0.5 };
  const [across, down] = [stepTo({ x: 1.5, y: 0.5 }), stepTo({ x: 0.5, y: 1.5 })];
  return resample(source, { width: view.size, height: view.size, origin, across, down }, surround, "sample");
}

/** Each RGB pixel is the mean of four. An odd last row or column counts twice. */
export function halve(source: Image): Image {
  const [width, height] = [Math.ceil(source.width / 2), Math.ceil(source.height / 2)];
  const grid = { width, height, origin: { x: 0.5, y: 0.5 }, across: { x: 2, y: 0 }, down: { x: 0, y: 2 } };
  return resample(source, grid, "edge", "halve");
}
