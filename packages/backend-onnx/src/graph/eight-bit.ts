// Rewrites in 8-bit arithmetic the part of a graph whose ranges are known. The rest goes on in floats.

import type { ValueRange } from "@rrnn/core/backend-kit";
import { sameShape } from "@rrnn/core/internal";
import {
  apply,
  channelsFirst,
  channelsLast,
  constant,
  dependencies,
  range,
  reshape,
  type Shape,
  scalar,
  sourceOf,
  type Value,
} from "./value";

/** A byte `q` stands for `step * (q - zero)`. */
interface Coding {
  step: number;
  zero: number;
}

interface Coded extends Coding {
  /** Channels are first. */
  bytes: Value;
}

/** Gives the bytes of each of a value's inputs that has been rewritten. */
type Lookup = (value: Value) => (Coded | undefined)[];

function codingOf([low, high]: ValueRange): Coding {
  const step = (high - low) / 255;
  return { step, zero: Math.round(-low / step) };
}

const parameters = ({ step, zero }: Coding): Value[] => [scalar(step), scalar(zero, "uint8")];

/** The tensors of tfjs have their channels last, and these operators stand between two transposes. */
const hasChannelsFirst = ({ node }: Value): boolean => node?.op === "Conv" || node?.op === "MaxPool";

/** The image that `value` is, in the layout that its reader wants. Undefined if its axes were moved in any other way. */
function imageIn(value: Value, first: boolean): Value | undefined {
  const source = sourceOf(value, "Transpose");
  if (!source) return hasChannelsFirst(value) === first ? value : undefined;
  const isLayout = sameShape(value.node?.attributes.perm as Shape, first ? [0, 3, 1, 2] : [0, 2, 3, 1]);
  return isLayout && hasChannelsFirst(source) !== first ? source : undefined;
}

/** `filter` is by row, column, input and output, as in tfjs. Each output gets a step of its own. */
function convolve(x: Coded, filter: Value, bias: Value | undefined, like: Value, coding: Coding): Coded {
  const [rows, columns, inputs, outputs] = filter.shape;
  const taps = filter.data as Float32Array;
  const steps = new Float32Array(outputs);
  for (let at = 0; at < taps.length; at++)
    steps[at % outputs] = Math.max(steps[at % outputs], Math.abs(taps[at]) / 127);
  // The bias is counted in steps too, and must fit in 32 bits however small the taps are.
  const offsets = (bias?.data ?? new Float32Array(outputs)) as Float32Array;
  for (const [at, offset] of offsets.entries())
    steps[at] = Math.max(steps[at], Math.abs(offset) / x.step / 2 ** 30) || 1;
  const codes = new Int8Array(taps.length);
  for (let place = 0, at = 0; place < rows * columns; place++) {
    for (let input = 0; input < inputs; input++) {
      for (let output = 0; output < outputs; output++, at++) {
        codes[(output * inputs + input) * rows * columns + place] = Math.round(taps[at] / steps[output]);
      }
    }
  }
  const operands = [
    x.bytes,
    ...parameters(x),
    { shape: [outputs, inputs, rows, columns], dtype: "int8", data: codes } as const,
    constant(steps, [outputs]),
    scalar(0, "int8"),
    ...parameters(coding),
    constant(
      offsets.map((offset, at) => Math.round(offset / (x.step * steps[at]))),
      [outputs],
      "int32",
    ),
  ];
  return { ...coding, bytes: apply("QLinearConv", operands, like.shape, like.node?.attributes) };
}

/**
 * The fast kernels take channels in fours, so an RGB image and its filter get a channel of zeros.
 * A convolution that spreads 16 pixels at a time does that several times sooner than Pad.
 */
function withFourthChannel(x: Coded, filter: Value): [Coded, Value] {
  const [[batch, channels, height, width], pixels] = [x.bytes.shape, 16];
  if (channels !== 3 || filter.shape[2] !== 3 || (height * width) % pixels !== 0) return [x, filter];
  const runs = channelsFirst(reshape(channelsLast(x.bytes), [batch, (height * width) / pixels, 1, 3 * pixels]));
  const moves = range(3 * pixels).flatMap((from) =>
    range(4 * pixels).map((to) => Number(to === from + Math.floor(from / 3))),
  );
  const like = apply("Conv", [], runs.shape.with(1, 4 * pixels));
  const spread = convolve({ ...x, bytes: runs }, constant(moves, [1, 1, 3 * pixels, 4 * pixels]), undefined, like, x);
  const [rows, columns, , outputs] = filter.shape;
  const taps = new Float32Array(rows * columns * 4 * outputs);
  for (const place of range(rows * columns)) {
    taps.set(
      (filter.data as Float32Array).subarray(place * 3 * outputs, (place + 1) * 3 * outputs),
      place * 4 * outputs,
    );
  }
  const bytes = channelsFirst(reshape(channelsLast(spread.bytes), [batch, height, width, 4]));
  return [{ ...x, bytes }, constant(taps, filter.shape.with(2, 4))];
}

/** For the operators that round afresh. Holding a value to its range also does the work of a wider Relu or Clip. */
function computed(value: Value, range: ValueRange, coded: Lookup): Coded | undefined {
  const { op, inputs } = value.node ?? { inputs: [] };
  if (op === "Relu" || op === "Clip") {
    const [least = 0, most = Number.POSITIVE_INFINITY] = inputs.slice(1).map((bound) => Number(bound?.data?.[0]));
    const source = imageIn(inputs[0] as Value, false);
    return source && least <= range[0] && range[1] <= most ? computed(source, range, coded) : undefined;
  }
  const [coding, [x, other]] = [codingOf(range), coded(value)];
  if (x && op === "Conv") {
    const [filter, bias] = [sourceOf(inputs[1] as Value, "Transpose"), inputs[2]];
    const isFixed =
      filter?.data && sameShape(inputs[1]?.node?.attributes.perm as Shape, [3, 2, 0, 1]) && (!bias || bias.data);
    return isFixed ? convolve(...withFourthChannel(x, filter), bias, value, coding) : undefined;
  }
  if (!x || !other || op !== "Add" || !sameShape(x.bytes.shape, other.bytes.shape)) return undefined;
  const operands = [x.bytes, ...parameters(x), other.bytes, ...parameters(other), ...parameters(coding)];
  return { ...coding, bytes: apply("com.microsoft.QLinearAdd", operands, x.bytes.shape) };
}

/** There is no operator for it in bytes. With no slope steeper than 1, it is max(x, slope * x). */
function prelu(x: Coded, { data, shape }: Value): Coded | undefined {
  const [slopes, channels] = [data as Float32Array | undefined, x.bytes.shape[1]];
  if (slopes?.length !== channels || shape.at(-1) !== channels || slopes.some((slope) => Math.abs(slope) > 1))
    return undefined;
  const like = apply("Conv", [], x.bytes.shape, { kernel_shape: [1, 1], group: channels });
  const sloped = convolve(x, constant(slopes, [1, 1, 1, channels]), undefined, like, x);
  return { ...x, bytes: apply("Max", [x.bytes, sloped.bytes], x.bytes.shape) };
}

/** For the operators that keep their input's coding. */
function carried(value: Value, coded: Lookup): Coded | undefined {
  const [{ node, shape }, parts] = [value, coded(value)];
  const [x] = parts;
  if (!node || !x) return undefined;
  if (node.op === "PRelu") return prelu(x, node.inputs[1] as Value);
  if (node.op === "MaxPool" && !node.second)
    return { ...x, bytes: apply("MaxPool", [x.bytes], shape, node.attributes) };
  const alike = parts.every((part) => part?.step === x.step && part.zero === x.zero);
  if (node.op !== "Concat" || node.attributes.axis !== 3 || !alike) return undefined;
  const all = parts.map((part) => part?.bytes);
  return { ...x, bytes: apply("Concat", all, x.bytes.shape.with(1, shape[3]), { axis: 1 }) };
}

/** Rewrites, in place, the nodes that `roots` depend on. */
export function useEightBits(roots: readonly Value[], ranges: ReadonlyMap<Value, ValueRange>): void {
  const marked = new Map([...ranges].map(([value, range]) => [imageIn(value, false), range]));
  const done = new Map<Value, Coded>();
  const coded: Lookup = (value) =>
    (value.node?.inputs ?? []).map((input) => input && done.get(imageIn(input, hasChannelsFirst(value)) as Value));
  for (const value of dependencies(roots)) {
    const range = marked.get(value);
    let result = carried(value, coded) ?? (range && computed(value, range, coded));
    if (range && !value.node) {
      const coding = codingOf(range);
      const bytes = apply("QuantizeLinear", [value, ...parameters(coding)], value.shape, {}, "uint8");
      result = { ...coding, bytes: channelsFirst(bytes) };
    }
    if (result) done.set(value, result);
  }
  // What still reads a float gets it from the bytes. The float operators that nothing reads drop out of the graph.
  for (const [value, each] of done) {
    if (!value.node) continue;
    const bytes = hasChannelsFirst(value) ? each.bytes : channelsLast(each.bytes);
    value.node = apply("DequantizeLinear", [bytes, ...parameters(each)], value.shape).node;
  }
}
