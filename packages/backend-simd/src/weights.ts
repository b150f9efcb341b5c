// Lays a filtering's weights out for its kernel.

import type { Filtering, Node } from "./graph";
import type { Layout } from "./layout";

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
export function storeWeights(node: Node & Filtering, width: number, layout: Layout): number {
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
