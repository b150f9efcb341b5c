// Turns a node into a call on a program's memory.

import type { Values } from "@rrnn/core";
import { sizeOf } from "@rrnn/core/internal";
import type { Filtering, Node, Size, Window } from "./graph";
import { BLOCK_WIDTHS, type Kernels, SPARE_PIXELS } from "./kernels";
import type { Layout } from "./layout";
import { isSparse, listRoom } from "./sparse";

export type Step = (floats: Float32Array, kernels: Kernels, inputs: Record<string, Values>) => void;

/** An image in memory. `start` counts floats. */
export interface Placed {
  start: number;
  size: Size;
}

/** Rows of a filter that are packed together, few enough to stay in cache from one block to the next. */
const ROWS_AT_ONCE = 8;

/** Copies rows of `channels` values into blocks of `width`, from `firstRow` of each block on. */
function packRows(rows: Float32Array, channels: number, width: number, packed: Float32Array, firstRow: number): void {
  const lanes = Math.min(width, channels);
  const blockSize = packed.length / Math.ceil(channels / width);
  for (let start = 0, row = firstRow; start < rows.length; start += ROWS_AT_ONCE * channels, row += ROWS_AT_ONCE) {
    const end = Math.min(start + ROWS_AT_ONCE * channels, rows.length);
    for (let channel = 0, block = 0; channel < channels; channel += width, block += blockSize) {
      let to = block + row * width;
      for (let from = start + Math.min(channel, channels - lanes); from < end; from += channels, to += width) {
        for (let lane = 0; lane < lanes; lane++) packed[to + lane] = rows[from + lane];
      }
    }
  }
}

/** In blocks of output channels, as assembly/kernels.ts describes. */
function storeWeights(node: Node & Filtering, width: number, layout: Layout): number {
  const { filter, bias, activation } = node;
  const channels = node.size[2];
  // Memory starts as zeros, which are ReLU's slopes.
  const slopes = activation ? activation.slopes : new Float32Array(channels).fill(1);
  return layout.storeFloats(Math.ceil(channels / width) * (2 + filter.length / channels) * width, (packed) => {
    if (bias) packRows(bias, channels, width, packed, 0);
    if (slopes) packRows(slopes, channels, width, packed, 1);
    packRows(filter, channels, width, packed, 2);
  });
}

function windowStarts(source: number, [, across, channels]: Size, [height, width]: Size, window: Window): Uint32Array {
  const starts = new Uint32Array(height * width + SPARE_PIXELS).fill(source);
  for (let row = 0; row < height; row++) {
    for (let column = 0; column < width; column++) {
      starts[row * width + column] += 4 * channels * (row * window.strideDown * across + column * window.strideAcross);
    }
  }
  return starts;
}

function windowOffsets([, across, channels]: Size, { height, width }: Window): Uint32Array {
  const offsetOf = (tap: number): number => 4 * channels * (Math.floor(tap / width) * across + (tap % width));
  return Uint32Array.from({ length: height * width }, (_, tap) => offsetOf(tap));
}

function pad(source: Placed, target: Placed, top: number, left: number, filling: number, floats: Float32Array): void {
  const [height, width, channels] = source.size;
  const [, across, depth] = target.size;
  // Without more channels, a row moves in one piece.
  const [pieces, length] = depth === channels ? [1, width * channels] : [width, channels];
  let written = target.start;
  for (let row = 0, at = source.start; row < height; row++) {
    for (let piece = 0; piece < pieces; piece++, at += length) {
      const start = target.start + ((row + top) * across + left + piece) * depth;
      floats.fill(filling, written, start).copyWithin(start, at, at + length);
      written = start + length;
    }
  }
  floats.fill(filling, written, target.start + sizeOf(target.size));
}

function concat(parts: readonly Placed[], target: Placed, floats: Float32Array): void {
  for (let pixel = 0, out = target.start; pixel < target.size[0] * target.size[1]; pixel++) {
    for (const { start, size } of parts) {
      floats.copyWithin(out, start + pixel * size[2], start + (pixel + 1) * size[2]);
      out += size[2];
    }
  }
}

function resize(source: Placed, target: Placed, floats: Float32Array): void {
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

function kernelStep(name: keyof Kernels, ...numbers: number[]): Step {
  return (_, kernels) => kernels[name](...numbers);
}

function inputStep(name: string, { start }: Placed): Step {
  return (floats, _, inputs) => floats.set(inputs[name], start);
}

/** A step holds no node, so the unpacked weights can be freed. */
export function createStep(node: Node, place: (node: Node) => Placed, layout: Layout): Step {
  if (node.op === "input") return inputStep(node.name, place(node));
  if (node.op === "pad") return pad.bind(null, place(node.source), place(node), node.top, node.left, node.filling);
  if (node.op === "concat") return concat.bind(null, node.parts.map(place), place(node));
  if (node.op === "resize") return resize.bind(null, place(node.source), place(node));

  const [source, target] = [4 * place(node.source).start, 4 * place(node).start];
  const { size, window } = node;
  const [count, pixel] = [size[0] * size[1], 4 * size[2]];
  const starts = layout.store(windowStarts(source, node.source.size, size, window));
  const taps = layout.store(windowOffsets(node.source.size, window));
  const tapsEnd = taps + 4 * window.height * window.width;
  if (node.op === "maxPool") return kernelStep("maxPool", starts, count, taps, tapsEnd, pixel, target);

  const kernel = node.op === "convolve" && isSparse(node) ? "convolveSparse" : node.op;
  const weights = storeWeights(node, BLOCK_WIDTHS[kernel], layout);
  const residual = node.residual ? 4 * place(node.residual).start : 0;
  const rest = [weights, pixel, target, residual, node.activation?.cap ?? Number.POSITIVE_INFINITY];
  if (node.op === "depthwise") return kernelStep("depthwise", starts, count, taps, tapsEnd, ...rest);
  const [, across, channels] = node.source.size;
  const [run, pitch] = [4 * window.width * channels, 4 * across * channels];
  const room = kernel === "convolveSparse" ? listRoom(window.height * window.width * channels, layout) : [];
  return kernelStep(kernel, ...room, starts, count, window.height, run, pitch, ...rest);
}
