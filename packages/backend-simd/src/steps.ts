// Turns a node into a call on a program's memory.

import type { Values } from "@rrnn/core";
import type { Node } from "./graph";
import { BLOCK_WIDTHS, type Kernels } from "./kernels";
import type { Layout, Placed } from "./layout";
import { concat, pad, resize } from "./moves";
import { isSparse, listRoom } from "./sparse";
import { storePixels, storeTaps } from "./tables";
import { storeWeights } from "./weights";

export type Step = (floats: Float32Array, kernels: Kernels, inputs: Record<string, Values>) => void;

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

  const { size, window } = node;
  const [source, target] = [place(node.source), place(node)];
  const residual = "residual" in node && node.residual ? place(node.residual) : undefined;
  const isRow = node.op === "depthwise" && window.width === 3 && window.strideAcross === 1 && size[1] >= 4;
  const input = [4 * source.start, ...storePixels([source, target, residual], window, isRow ? 4 : 1, layout)];
  const output = [4 * size[2], 4 * target.start];
  if (node.op === "maxPool") return kernelStep("maxPool", ...input, ...storeTaps(source, window, layout), ...output);

  const filterStep = (kernel: keyof typeof BLOCK_WIDTHS, ...first: number[]): Step => {
    const weights = storeWeights(node, BLOCK_WIDTHS[kernel], layout);
    const cap = node.activation?.cap ?? Number.POSITIVE_INFINITY;
    return kernelStep(kernel, ...first, weights, ...output, 4 * (residual?.start ?? 0), cap);
  };
  if (isRow) return filterStep("depthwiseRow", ...input, window.height, 4 * source.pitch);
  if (node.op === "depthwise") return filterStep("depthwise", ...input, ...storeTaps(source, window, layout));
  const run = window.width * source.size[2];
  const windows = [...input, window.height, 4 * run, 4 * source.pitch];
  if (!isSparse(node)) return filterStep("convolve", ...windows);
  return filterStep("convolveSparse", ...listRoom(window.height * run, layout), ...windows);
}
