import "@tensorflow/tfjs-backend-cpu";
import { withSimdKernels } from "@rrnn/backend-simd";
import { type Computation, createTfjsBackend, type Tensors } from "@rrnn/core";
import { checkConformance } from "@rrnn/core/conformance";
import { createRandom } from "@rrnn/core/contracts";
import { sizeOf } from "@rrnn/core/internal";
import * as tf from "@tensorflow/tfjs-core";
import * as fc from "fast-check";
import { expect, test } from "vitest";

// tfjs's CPU backend is plain loops.
const plain = await createTfjsBackend("cpu");
const kernelsOnly = withSimdKernels({ ...plain, compile: () => Promise.reject(new Error("It fell back.")) });

function noise(seed: number, shape: number[]) {
  const random = createRandom(seed);
  return { shape, data: Float32Array.from({ length: sizeOf(shape) }, () => random.normal()) };
}

const weights = (...shape: number[]) => tf.tensor(noise(sizeOf(shape), shape).data, shape) as tf.Tensor4D;

async function expectSame(size: number[], network: (x: tf.Tensor4D) => Tensors, backend = kernelsOnly) {
  const shape = [1, ...size];
  const computation: Computation = {
    name: "test",
    inputs: { x: { shape } },
    step: ({ x }) => ({ outputs: network(x as tf.Tensor4D) }),
  };
  const [ours, theirs] = [await backend.compile(computation), await plain.compile(computation)];
  // The second run meets what the first left in the buffers.
  for (const seed of [1, 2]) {
    const inputs = { x: noise(seed, shape).data };
    const [actual, expected] = [await ours.run(inputs), await theirs.run(inputs)];
    for (const [name, { shape, data }] of Object.entries(expected)) {
      expect(actual[name].shape).toEqual(shape);
      const scale = Math.max(1, ...data.map(Math.abs));
      expect(Math.max(...data.map((value, at) => Math.abs(value - actual[name].data[at])))).toBeLessThan(1e-5 * scale);
    }
  }
}

const upTo = (max: number, min = 1) => fc.integer({ min, max });
const size = fc.tuple(upTo(11, 4), upTo(11, 4), upTo(19));
const settings = { seed: 1, numRuns: 60 };

test("convolutions of any size, stride, padding and activation match plain loops", () => {
  const layer = fc.record({
    window: fc.tuple(upTo(4), upTo(4)),
    strides: fc.tuple(upTo(3), upTo(3)),
    channels: upTo(21),
    pad: fc.constantFrom("same", "valid", 1),
    activation: fc.constantFrom("linear", "relu", "relu6"),
  });
  const property = fc.property(size, layer, (size, { window, channels, ...rest }) =>
    expectSame(size, (x) => ({
      full: tf.fused.conv2d({ ...rest, x, filter: weights(...window, size[2], channels), bias: weights(channels) }),
      apart: tf.fused.depthwiseConv2d({ ...rest, x, filter: weights(...window, size[2], 1), bias: weights(size[2]) }),
    })),
  );
  return fc.assert(property, settings);
});

test("convolutions that skip a ReLU's zeros match plain loops", () => {
  const layer = fc.record({
    window: fc.tuple(upTo(3), upTo(3)),
    strides: upTo(2),
    inputs: fc.constantFrom(4, 8, 12),
    channels: upTo(50, 32),
    // From no zeros to nothing else.
    lift: fc.constantFrom(-100, -2, 0, 100),
  });
  const property = fc.property(size, layer, (size, { window, strides, inputs, channels, lift }) =>
    expectSame(size, (x) => {
      const [filter, bias] = [weights(1, 1, size[2], inputs), tf.tensor(Array(inputs).fill(lift))];
      const rectified = tf.fused.conv2d({ x, filter, bias, strides: 1, pad: "same", activation: "relu" });
      const residual = tf.conv2d(x, weights(1, 1, size[2], channels), strides, "same");
      const sums = tf.conv2d(rectified, weights(...window, inputs, channels), strides, "same");
      return { y: tf.prelu(tf.add(sums, residual), weights(channels)) };
    }),
  );
  return fc.assert(property, { ...settings, numRuns: 30 });
});

test("pools, padding, joining and resizing match plain loops", () => {
  const property = fc.property(size, upTo(3), upTo(2), upTo(23), (size, window, stride, side) =>
    expectSame(size, (x) => ({
      most: tf.maxPool(x, window, stride, "valid"),
      mostOverPadding: tf.maxPool(x, window, stride, "same"),
      joined: tf.concat([x, tf.conv2d(x, weights(1, 1, size[2], side), 1, "same"), x], 3),
      mean: tf.avgPool(x, window, stride, "valid"),
      padded: tf.pad(x, [
        [0, 0],
        [window, 1],
        [0, stride],
        [0, side % 3],
      ]),
      resized: tf.image.resizeBilinear(x, [side, 2 * size[1]], false, true),
    })),
  );
  return fc.assert(property, settings);
});

test("fusing and sharing buffers change no result, however the layers are wired", () => {
  const LAYERS: ((a: tf.Tensor4D, b: tf.Tensor4D) => tf.Tensor4D)[] = [
    (a) => tf.conv2d(a, weights(1, 1, a.shape[3], a.shape[3]), 1, "same"),
    (a) => tf.depthwiseConv2d(a, weights(3, 3, a.shape[3], 1), 1, "same"),
    (a, b) => tf.add(a, b),
    (a) => tf.relu(a),
    (a) => tf.prelu(a, weights(a.shape[3])),
  ];
  const wiring = fc.array(fc.tuple(fc.constantFrom(...LAYERS), upTo(2), upTo(4)), { minLength: 4, maxLength: 10 });
  const property = fc.property(size, wiring, upTo(4), (size, layers, tapped) =>
    expectSame(size, (x) => {
      const values = [x];
      const back = (steps: number) => values.at(-steps) ?? x;
      for (const [layer, a, b] of layers) values.push(layer(back(a), back(b)));
      return { last: back(1), tapped: back(tapped) };
    }),
  );
  return fc.assert(property, { ...settings, numRuns: 200 });
});

test.each<[string, (x: tf.Tensor4D) => tf.Tensor]>([
  ["another op", (x) => tf.tanh(x)],
  ["a mean over padding", (x) => tf.avgPool(x, 3, 1, "same")],
  ["dilation", (x) => tf.conv2d(x, weights(2, 2, 3, 4), 1, "valid", "NHWC", 2)],
  ["a channel multiplier", (x) => tf.depthwiseConv2d(x, weights(2, 2, 3, 2), 1, "valid")],
  ["broadcasting", (x) => tf.add(x, weights(3))],
])("leaves %s to the backend beneath", async (_, layer) => {
  await expect(expectSame([5, 5, 3], (x) => ({ y: layer(x) }))).rejects.toThrow("It fell back.");
  await expectSame([5, 5, 3], (x) => ({ y: layer(x) }), withSimdKernels(plain));
});

test("passes the conformance suite", async () => {
  expect((await checkConformance(withSimdKernels(plain))).filter(({ failure }) => failure)).toEqual([]);
});

test("weights that a step keeps from its first call reach the backend that takes over", async () => {
  // As a tfjs graph model does, which loads inside its step.
  let kept: tf.Tensor | undefined;
  const program = await withSimdKernels(plain).compile({
    name: "keeps its weights",
    inputs: { x: { shape: [1, 1, 1, 2] } },
    step({ x }) {
      kept ??= tf.keep(tf.tensor([3, 4]));
      return { outputs: { y: tf.mul(x, kept) } };
    },
  });
  expect((await program.run({ x: Float32Array.of(1, 2) })).y.data).toEqual(Float32Array.of(3, 8));
  kept.dispose();
});
