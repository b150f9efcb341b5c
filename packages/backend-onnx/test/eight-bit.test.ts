import "@tensorflow/tfjs-backend-cpu";
import { readFileSync } from "node:fs";
import { createOnnxBackend } from "@rrnn/backend-onnx";
import { createTfjsBackend } from "@rrnn/core";
import { createRandom } from "@rrnn/core/contracts";
import { euclidean, sizeOf } from "@rrnn/core/internal";
import * as tf from "@tensorflow/tfjs-core";
import * as fc from "fast-check";
import { expect, test } from "vitest";

const plain = await createTfjsBackend("cpu");
const [inBytes, inFloats] = await Promise.all([true, false].map((eightBit) => createOnnxBackend({ eightBit })));
const hasVnni = process.platform === "linux" && /avx(512)?_vnni/.test(readFileSync("/proc/cpuinfo", "utf8"));

/** Every kind of layer that has an 8-bit form, with one that has none in the middle. */
function layersOf({ image }, { first, slopes, depthwise, mixing, bias }) {
  const opened = tf.fused.conv2d({ x: image, filter: first, bias, strides: 2, pad: "same" });
  const bent = tf.prelu(opened, slopes);
  const spread = tf.fused.depthwiseConv2d({ x: bent, filter: depthwise, strides: 1, pad: "same", activation: "relu6" });
  const sum = tf.add(bent, spread);
  const pooled = tf.maxPool(sum, 3, 2, "same");
  const mixed = tf.fused.conv2d({ x: tf.concat([pooled, pooled], 3), filter: mixing, strides: 1, pad: "same" });
  const last = tf.fused.depthwiseConv2d({ x: tf.tanh(mixed), filter: depthwise, strides: 1, pad: "same" });
  return { image, opened, spread, sum, mixed, last };
}

async function resultsOf(seed, side, channels, steepest) {
  const random = createRandom(seed);
  const drawn = (shape, most) => ({
    shape,
    data: Float32Array.from({ length: sizeOf(shape) }, () => most * (2 * random.next() - 1)),
  });
  const constants = {
    first: drawn([3, 3, 3, channels], 0.4),
    slopes: drawn([channels], steepest),
    depthwise: drawn([3, 3, channels, 1], 0.5),
    mixing: drawn([1, 1, 2 * channels, channels], 0.1),
    bias: drawn([channels], 0.5),
  };
  const image = drawn([1, side, side, 3], 1);
  const run = async (backend, rangeOf?) => {
    const step = (inputs, weights) => {
      const outputs = layersOf(inputs, weights);
      const ranges = rangeOf && new Map(Object.entries(outputs).map(([name, value]) => [value, rangeOf(name)]));
      return { outputs, ranges };
    };
    const program = await backend.compile({ name: "layers", inputs: { image }, constants, step });
    return program.run({ image: image.data }).finally(() => program.dispose());
  };
  const exact = await run(plain);
  const rangeOf = (name) => {
    const reach = Math.max(...exact[name].data.map(Math.abs));
    return [name === "spread" ? 0 : -reach, reach];
  };
  const errorsOf = (results) =>
    Object.entries(exact).map(([name, { data }]) => euclidean(results[name].data, data) / Math.hypot(...data));
  return { inBytes: errorsOf(await run(inBytes, rangeOf)), inFloats: errorsOf(await run(inFloats, rangeOf)) };
}

test("layers in 8 bits give nearly what plain loops do, and exactly that when 8 bits are turned off", async () => {
  const shapes = [fc.constantFrom(5, 8, 12), fc.constantFrom(6, 16, 32), fc.constantFrom(1, 3)];
  const property = fc.asyncProperty(fc.nat(), ...shapes, async (...given) => {
    const errors = await resultsOf(...given);
    expect(Math.max(...errors.inBytes)).toBeLessThan(0.06);
    expect(Math.max(...errors.inFloats)).toBeLessThan(1e-5);
  });
  await fc.assert(property, { seed: 18, numRuns: 12 });
});

test.runIf(hasVnni)("a processor with VNNI does compute in 8 bits", async () => {
  expect(Math.max(...(await resultsOf(1, 8, 16, 1)).inBytes)).toBeGreaterThan(1e-3);
});

const IMAGE = { shape: [1, 4, 4, 16], data: Float32Array.from({ length: 256 }, (_, at) => Math.sin(at * at)) };
const EYE = { shape: [1, 1, 16, 16], data: Float32Array.from({ length: 256 }, (_, at) => Number(at % 17 === 0)) };

async function runMarked(backend, compute, range = [-2, 2]) {
  const program = await backend.compile({
    name: "marked",
    inputs: { x: IMAGE },
    constants: { eye: EYE },
    state: backend.createState({ bias: { shape: [16], data: new Float32Array(16).fill(1) } }),
    step({ x }, { eye, bias }) {
      const ranges = new Map([[x, [-1, 1]]]);
      const copy = (image, more = {}) => {
        const result = tf.fused.conv2d({ x: image, filter: eye, strides: 1, pad: "same", ...more });
        ranges.set(result, [-2, 2]);
        return result;
      };
      const y = compute({ x, bias, copy });
      return { outputs: { y }, ranges: ranges.set(y, range) };
    },
  });
  return (await program.run({ x: IMAGE.data }).finally(() => program.dispose())).y.data;
}

test.each([
  ["a bias that can change", ({ x, bias, copy }) => copy(x, { bias })],
  ["swapped axes before a convolution", ({ x, copy }) => copy(tf.transpose(x, [0, 2, 1, 3]))],
  ["swapped axes before a sum", ({ x, copy }) => tf.add(x, tf.transpose(copy(x), [0, 2, 1, 3]))],
  ["a clip inside the range", ({ x, copy }) => tf.clipByValue(copy(x), 0.5, 1)],
  ["a relu inside the range", ({ x, copy }) => tf.relu(copy(x))],
])("ranges leave %s as it is", async (_, compute) => {
  const [got, expected] = [await runMarked(inBytes, compute), await runMarked(plain, compute)];
  expect(Math.max(...got.map((value, at) => Math.abs(value - expected[at])))).toBeLessThan(0.03);
});

test.each([
  [2, 4],
  [0, 0],
  [0, Number.POSITIVE_INFINITY],
])("a range from %d to %d is refused", async (...range) => {
  await expect(runMarked(inBytes, ({ x, copy }) => copy(x), range)).rejects.toMatchObject({ code: "INVALID_ARGUMENT" });
});
