// NN4 for inference, on each backend's own convolutions, with batch norm folded into them.

import type { Tensors } from "@rrnn/core";
import * as tf from "@tensorflow/tfjs-core";
import { BATCH_NORM_EPSILON, type Convolution, L2_POOL_EPSILON, type Layer, TRUNK } from "./architecture";
import { dense } from "./layers/dense";
import { lrn } from "./layers/normalization";

function convolve(x: tf.Tensor4D, weights: Tensors, { name, norm, size, stride }: Convolution): tf.Tensor4D {
  const gain = tf.mul(weights[`${norm}.scale`], tf.rsqrt(tf.add(weights[`${norm}.variance`], BATCH_NORM_EPSILON)));
  const shift = tf.sub(weights[`${name}.bias`], weights[`${norm}.mean`]);
  return tf.fused.conv2d({
    x: size > 1 ? zeroPad(x, size >> 1, size >> 1) : x,
    filter: tf.mul<tf.Tensor4D>(weights[`${name}.kernel`], gain),
    bias: tf.add(tf.mul(shift, gain), weights[`${norm}.offset`]),
    strides: stride,
    pad: "valid",
    activation: "relu",
  });
}

function zeroPad(x: tf.Tensor4D, before: number, after: number): tf.Tensor4D {
  return tf.pad(x, [
    [0, 0],
    [before, after],
    [before, after],
    [0, 0],
  ]);
}

function apply(x: tf.Tensor4D, weights: Tensors, layer: Layer): tf.Tensor4D {
  switch (layer.kind) {
    case "convolution":
      return convolve(x, weights, layer);
    case "maxPool":
      // Every pool follows a ReLU, so padding with zeros cannot change a maximum.
      return tf.maxPool(layer.padding > 0 ? zeroPad(x, layer.padding, layer.padding) : x, 3, 2, "valid");
    case "l2Pool":
      return tf.sqrt(tf.add<tf.Tensor4D>(tf.mul(tf.avgPool(tf.square(x), 3, 3, "valid"), 9), L2_POOL_EPSILON));
    case "lrn":
      return lrn(x).y as tf.Tensor4D;
    case "zeroPad":
      return zeroPad(x, layer.before, layer.after);
    case "inception":
      return tf.concat(
        layer.branches.map((branch) => run(x, weights, branch)),
        3,
      );
  }
}

function run(x: tf.Tensor4D, weights: Tensors, layers: readonly Layer[]): tf.Tensor4D {
  return layers.reduce((map, layer) => tf.tidy(() => apply(map, weights, layer)), x);
}

/** The output of `fc1`, batch x 128, for `images` of batch x 96 x 96 x 3, RGB in [0, 1]. */
export function nn4(images: tf.Tensor, weights: Tensors): tf.Tensor {
  const pooled = tf.mean(run(images as tf.Tensor4D, weights, TRUNK), [1, 2]);
  return dense(dense(pooled, weights, "dense").y, weights, "fc1").y;
}
