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
