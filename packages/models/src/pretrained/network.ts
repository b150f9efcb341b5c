// Runs a list of layers as tfjs ops, on any backend.

import type { Image } from "@rrnn/align-rotate";
import type { Backend, Computation, TensorData, Tensors } from "@rrnn/core";
import * as tf from "@tensorflow/tfjs-core";
import type { PixelConvention } from "../manifest/types";
import { constantsOf, type Layer, type NetworkFile } from "./network-file";
import { programsBySize } from "./programs";

export interface Network {
  /** Takes a square RGB image. A network that is convolutional throughout takes any suitable size. */
  run(image: Image): Promise<Record<string, TensorData>>;
  dispose(): Promise<void>;
}

function applyLayer(layer: Layer, index: number, values: tf.Tensor4D[], weights: Tensors): tf.Tensor4D {
  const x = values[layer.from];
  switch (layer.op) {
    case "conv":
    case "depthwise":
      return (layer.op === "conv" ? tf.fused.conv2d : tf.fused.depthwiseConv2d)({
        x,
        filter: weights[`filter${index}`] as tf.Tensor4D,
        bias: weights[`bias${index}`],
        strides: layer.stride,
        pad: layer.padding,
        activation: layer.activation,
      });
    case "maxPool":
      return tf.maxPool(x, layer.size, layer.stride, layer.padding);
    case "add":
      return tf.add(x, values[layer.other]);
    case "concat":
      return tf.concat([x, ...layer.others.map((other) => values[other])], 3);
    case "relu":
      return tf.relu(x);
    case "prelu":
      return tf.prelu(x, weights[`slope${index}`] as tf.Tensor4D);
    case "pad":
      return tf.pad(
        x,
        [0, 0, 0, layer.channels].map((zeros) => [0, zeros]),
      );
    case "mean":
      return tf.avgPool(x, [x.shape[1], x.shape[2]], 1, "valid");
  }
}

/** The image, and then the result of each layer. */
export function layerValues({ layers }: NetworkFile, image: tf.Tensor, weights: Tensors): tf.Tensor[] {
  const values = [image as tf.Tensor4D];
  for (const [index, layer] of layers.entries()) values.push(applyLayer(layer, index, values, weights));
  return values;
}

function fillInput({ data }: Image, { order, mean, scale }: PixelConvention, input: Float32Array): void {
  const [first, second, third] = order;
  const [firstMean, secondMean, thirdMean] = mean;
  for (let at = 0; at < data.length; at += 3) {
    input[at] = (data[at + first] - firstMean) * scale;
    input[at + 1] = (data[at + second] - secondMean) * scale;
    input[at + 2] = (data[at + third] - thirdMean) * scale;
  }
}

/** Compiles the network for each size that it meets. */
export function createNetwork(
  { name, key }: Pick<Computation, "name" | "key">,
  file: NetworkFile,
  pixels: PixelConvention,
  backend: Backend,
): Network {
  // Fresh memory costs more than filling it, so the runs take turns with one input.
  let buffer = new Float32Array();
  let last: Promise<unknown> = Promise.resolve();
  const programs = programsBySize((size) => {
    let constants: Record<string, TensorData> | undefined;
    return backend.compile({
      name,
      key,
      inputs: { image: { shape: [1, size, size, 3] } },
      get constants() {
        constants ??= constantsOf(file);
        return constants;
      },
      step({ image }, weights) {
        const values = layerValues(file, image, weights);
        return {
          outputs: Object.fromEntries(Object.entries(file.outputs).map(([key, at]) => [key, values[at]])),
          ranges: new Map(file.ranges?.flatMap((range, at) => (range ? [[values[at], range] as const] : []))),
        };
      },
    });
  });
  const runNow: Network["run"] = async (image) => {
    if (buffer.length < image.data.length) buffer = new Float32Array(image.data.length);
    const input = buffer.subarray(0, image.data.length);
    fillInput(image, pixels, input);
    return (await programs.of(image.width)).run({ image: input });
  };
  return {
    run(image) {
      const outputs = last.then(() => runNow(image));
      last = outputs.catch(() => {});
      return outputs;
    },
    dispose: programs.dispose,
  };
}
