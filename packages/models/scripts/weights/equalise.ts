// One range must serve all the channels of a layer in 8 bits, so they are first brought to a like size. What one
// convolution's channel is multiplied by, the next one's filter is divided by.

import type { Layer, NetworkFile } from "../../src/pretrained/network-file";

/** What each channel of a value has been seen to hold. `low` is at most zero, and `high` at least. */
export type Reach = Record<"low" | "mean" | "high", Float32Array>;

/** Both are listed by value: the network's input is 0, and its first layer 1. */
export interface Scaling {
  /** What each channel is multiplied by. */
  factors: (Float32Array | undefined)[];
  /** New slopes for PReLUs, none steeper than 1. */
  slopes: (Float32Array | undefined)[];
}

/** A channel that has hardly been seen to move is given this much room all the same. */
const LEAST_SHARE = 1 / 32;

export const inputsOf = (layer: Layer): number[] => [
  layer.from,
  ...("other" in layer ? [layer.other] : []),
  ...("others" in layer ? layer.others : []),
];

/** A filter that mixes channels pays for their gains in its own rounding, so it gets the power 3/4 of each. */
function gainsOf(sizes: Float32Array, areMixed: boolean): Float32Array {
  const largest = Math.max(...sizes);
  return sizes.map((size) => {
    const gain = largest / Math.max(size, LEAST_SHARE * largest);
    // Roots are exact on every machine, as the file's hash needs. Powers are not.
    return areMixed ? Math.sqrt(gain * Math.sqrt(gain)) : gain;
  });
}

export function equalise({ layers, outputs, read }: NetworkFile, reaches: readonly Reach[]): Scaling {
  const readersOf = (value: number): Layer[] => layers.filter((layer) => inputsOf(layer).includes(value));
  const { factors, slopes }: Scaling = { factors: [], slopes: [] };
  for (const [index, layer] of layers.entries()) {
    const [value, [next, ...others]] = [index + 1, readersOf(index + 1)];
    const prelu = next?.op === "prelu" && others.length === 0 ? next : undefined;
    const end = prelu ? layers.indexOf(prelu) + 1 : value;
    const readers = readersOf(end);
    if (![layer, ...readers].every((each) => "filter" in each) || Object.values(outputs).includes(end)) continue;
    // A PReLU with a slope a is -a times that of -x with a slope 1 / a.
    const given = prelu && read(prelu.slope);
    const steep = (at: number): number | undefined => (given && Math.abs(given[at]) > 1 ? given[at] : undefined);
    const { low, high } = reaches[value];
    const sizes = high.map((top, at) => Math.max(top, -low[at]) * Math.abs(steep(at) ?? 1));
    const areMixed = readers.some(({ op }) => op === "conv");
    const gains = gainsOf(sizes, areMixed);
    factors[end] = gains.map((gain, at) => -gain * Math.sign(steep(at) ?? -1));
    factors[value] = gains.map((gain, at) => (steep(at) ? -gain : gain) * Math.abs(steep(at) ?? 1));
    slopes[end] = given?.map((slope, at) => (steep(at) ? 1 / slope : slope));
  }
  return { factors, slopes };
}
