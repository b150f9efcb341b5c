// Turns a node into a call on a program's memory.

import type { Values } from "@rrnn/core";
import { sizeOf } from "@rrnn/core/backend-kit";
import type { Filtering, Node, Size, Window } from "./graph";
import type { Kernels } from "./kernels";
import type { Layout } from "./layout";

export type Step = (floats: Float32Array, kernels: Kernels, inputs: Record<string, Values>) => void;

/** An image in memory. `start` counts floats. */
export interface Placed {
  start: number;
  size: Size;
}

/** In blocks of `width` output channels, as assembly/kernels.ts describes. */
function packWeights({ filter, bias, activation }: Filtering, channels: number, width: number): Float32Array {
  const taps = filter.length / channels;
  const blocks = Math.ceil(channels / width);
  const lanes = Math.min(width, channels);
  const slopes = activation?.slopes ?? [1];
  const packed = new Float32Array(blocks * (2 + taps) * width);
  for (let block = 0; block < blocks; block++) {
    const first = Math.min(block * width, channels - lanes);
    const start = block * (2 + taps) * width;
    for (let lane = 0; lane < lanes; lane++) {
      packed[start + lane] = bias?.[first + lane] ?? 0;
      packed[start + width + lane] = slopes[(first + lane) % slopes.length];
    }
    for (let tap = 0, to = start + 2 * width, from = first; tap < taps; tap++, to += width, from += channels) {
      for (let lane = 0; lane < lanes; lane++) packed[to + lane] = filter[from + lane];
    }
  }
  return packed;
}

function windowStarts(source: number, [, across, channels]: Size, [height, width]: Size, window: Window): Uint32Array {
  const starts = new Uint32Array(4 * Math.ceil((height * width) / 4)).fill(source);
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

function pad(source: Placed, target: Placed, top: number, left: number, floats: Float32Array): void {
  const [height, width, channels] = source.size;
  const [, across, depth] = target.size;
  floats.fill(0, target.start, target.start + sizeOf(target.size));
  // Without more channels, a row moves in one piece.
  const [pieces, length] = depth === channels ? [1, width * channels] : [width, channels];
  for (let row = 0, at = source.start; row < height; row++) {
    const start = target.start + ((row + top) * across + left) * depth;
    for (let piece = 0; piece < pieces; piece++, at += length)
      floats.copyWithin(start + piece * depth, at, at + length);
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
  if (node.op === "pad") return pad.bind(null, place(node.source), place(node), node.top, node.left);
  if (node.op === "resize") return resize.bind(null, place(node.source), place(node));

  const [source, target] = [4 * place(node.source).start, 4 * place(node).start];
  const { size, window } = node;
  const [count, pixel] = [size[0] * size[1], 4 * size[2]];
  const starts = layout.store(windowStarts(source, node.source.size, size, window));
  const taps = layout.store(windowOffsets(node.source.size, window));
  const tapsEnd = taps + 4 * window.height * window.width;
  if (node.op === "maxPool") return kernelStep("maxPool", starts, count, taps, tapsEnd, pixel, target);

  const weights = layout.store(packWeights(node, size[2], node.op === "convolve" ? 8 : 4));
  const residual = node.residual ? 4 * place(node.residual).start : 0;
  const rest = [weights, pixel, target, residual, node.activation?.cap ?? Number.POSITIVE_INFINITY];
  if (node.op === "depthwise") return kernelStep("depthwise", starts, count, taps, tapsEnd, ...rest);
  const [, across, channels] = node.source.size;
  const [run, pitch] = [4 * window.width * channels, 4 * across * channels];
  return kernelStep("convolve", starts, count, window.height, run, pitch, ...rest);
}
