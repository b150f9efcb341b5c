// Makes the 8-bit form of a network: filters of one byte a tap, and a range for each layer's values.

import type { TensorData } from "@rrnn/core";
import type { ValueRange } from "@rrnn/core/backend-kit";
import { constantsOf, type NetworkFile, type StoredTensor } from "../../src/pretrained/network-file";
import { equalise, inputsOf, type Reach, type Scaling } from "./equalise";
import { floatTensor, inHalfPrecision, NetworkWriter } from "./writer";

const spanOf = (values: number[]): ValueRange => [Math.min(0, ...values), Math.max(0, ...values)];

function rangesOf({ layers }: NetworkFile, reaches: readonly Reach[], { factors }: Scaling): (ValueRange | null)[] {
  const ranges = reaches.map(({ low, high }, value) =>
    spanOf([low, high].flatMap((side) => Array.from(side, (end, at) => end * (factors[value]?.[at] ?? 1)))),
  );
  for (const [index, layer] of layers.entries()) {
    if ("filter" in layer && layer.activation === "relu6") ranges[index + 1] = [0, Math.min(6, ranges[index + 1][1])];
    // These keep the bytes of their inputs as they are, so those need room for the result.
    if (layer.op !== "prelu" && layer.op !== "concat") continue;
    const shared = spanOf([index + 1, ...inputsOf(layer)].flatMap((value) => ranges[value]));
    for (const value of inputsOf(layer)) ranges[value] = shared;
  }
  const isRounded = [true, ...layers.map((layer) => "filter" in layer || layer.op === "add")];
  return ranges.map((range, value) => (isRounded[value] ? range : null));
}

interface Convolution {
  filter: TensorData;
  bias: Float32Array;
  /** What its input's channels hold on average, before any factor. */
  mean: Float32Array;
  /** The factors of its input's channels, and of its own. */
  before?: Float32Array;
  after?: Float32Array;
}

/** Each output channel has a step of its own. Its bias takes up what rounding adds to an average input. */
function rounded({ filter, bias, mean, before, after }: Convolution): Record<"steps" | "bias", Float32Array> & {
  codes: Int8Array;
} {
  const { shape, data } = filter;
  const inputAt = (at: number): number => Math.floor(at / shape[3]) % shape[2];
  const outputAt = (at: number): number => at % bias.length;
  const taps = data.map((tap, at) => (tap * (after?.[outputAt(at)] ?? 1)) / (before?.[inputAt(at)] ?? 1));
  const steps = new Float32Array(bias.length);
  taps.forEach((tap, at) => {
    steps[outputAt(at)] = Math.max(steps[outputAt(at)], Math.abs(tap) / 127);
  });
  const codes = Int8Array.from(taps, (tap, at) => Math.round(tap / steps[outputAt(at)]));
  const offsets = bias.map((offset, at) => offset * (after?.[at] ?? 1));
  taps.forEach((tap, at) => {
    const usual = mean[inputAt(at)] * (before?.[inputAt(at)] ?? 1);
    offsets[outputAt(at)] += (tap - codes[at] * steps[outputAt(at)]) * usual;
  });
  return { codes, steps, bias: offsets };
}

/** `reaches` has an entry for the input, and then one for each layer. */
export function inEightBits(file: NetworkFile, reaches: readonly Reach[]): Buffer {
  const writer = new NetworkWriter();
  const constants = constantsOf(file);
  const scaling = equalise(file, reaches);
  const store = (values: Float32Array): StoredTensor => writer.store(floatTensor(values));
  for (const [index, layer] of file.layers.entries()) {
    if (layer.op === "prelu") {
      const slopes = scaling.slopes[index + 1] ?? file.read(layer.slope);
      writer.add({ ...layer, slope: writer.store(inHalfPrecision(floatTensor(slopes))) });
    } else if ("filter" in layer) {
      const { codes, steps, bias } = rounded({
        filter: constants[`filter${index}`],
        bias: constants[`bias${index}`]?.data ?? new Float32Array(reaches[index + 1].mean.length),
        mean: reaches[layer.from].mean,
        before: scaling.factors[layer.from],
        after: scaling.factors[index + 1],
      });
      const filter = writer.store({ shape: layer.filter.shape, encoding: "int8", bytes: Buffer.from(codes.buffer) });
      writer.add({ ...layer, filter, scale: store(steps), bias: store(bias) });
    } else writer.add(layer);
  }
  return writer.finish(file.outputs, rangesOf(file, reaches, scaling));
}
