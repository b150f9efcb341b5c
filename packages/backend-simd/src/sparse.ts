// Which convolutions skip their zeros, and the memory that they need for it. About half of what a ReLU gives is zero.

import { type Filtering, type Node, sourcesOf } from "./graph";
import { BLOCK_WIDTHS, CHUNK } from "./kernels";
import type { Layout } from "./layout";

function isRectified(node: Node): boolean {
  if ("filter" in node) return node.activation !== undefined && !node.activation.slopes;
  return node.op !== "input" && sourcesOf(node).every(isRectified);
}

/** Listing the other values pays only if several blocks of channels use the list. */
export function isSparse({ size, source }: Node & Filtering): boolean {
  return size[2] >= 2 * BLOCK_WIDTHS.convolveSparse && source.size[2] % 4 === 0 && isRectified(source);
}

/** As `listPlaces` of assembly/kernels.ts describes. */
const CHOICES = new Uint32Array(16 * 8);
for (let bits = 0; bits < 16; bits++) {
  const lanes = [0, 1, 2, 3].filter((lane) => bits & (1 << lane));
  const offsets = lanes.flatMap((lane) => [4 * lane, 4 * lane * BLOCK_WIDTHS.convolveSparse]);
  CHOICES.set(offsets, 8 * bits);
}

/** The kernel's `choices` and `lists`, for a window of so many values. Two pixels share a list. */
export function listRoom(values: number, layout: Layout): [choices: number, lists: number] {
  return [layout.store("choices", () => CHOICES), layout.reserve((CHUNK / 2) * 8 * (1 + values))];
}
