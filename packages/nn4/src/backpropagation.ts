// NN4 in training mode. Its backward pass is written out, so it needs nothing from tfjs's global gradient registry.

import type { Tensors } from "@rrnn/core";
import * as tf from "@tensorflow/tfjs-core";
import { type Convolution, type Layer, TRUNK } from "./architecture";
import { convolution, imageConvolution } from "./layers/convolution";
import { dense } from "./layers/dense";
import { batchNormRelu, lrn } from "./layers/normalization";
import { averagePool, l2Pool, maxPool, zeroPad } from "./layers/pooling";
import { chain, type Pass } from "./layers/rows";

export interface TrainingPass {
  /** The output of `fc1`: batch x 128. */
  z: tf.Tensor;
  /** This batch's mean and variance at every batch norm, under the names of the running ones. */
  statistics: Tensors;
  /** The gradient for every trainable weight, given the loss's gradient for `z`. */
  backward(dz: tf.Tensor): Tensors;
}

/** `images` is batch x 96 x 96 x 3, RGB in [0, 1]. */
export function nn4TrainingPass(images: tf.Tensor, weights: Tensors): TrainingPass {
  const statistics: Tensors = {};

  // Batch norm subtracts a convolution's bias again, so the bias shows only in the mean, and its gradient is zero.
  const normalize = (x: tf.Tensor, { name, norm }: Convolution): Pass => {
    const pass = batchNormRelu(x, weights, norm);
    statistics[`${norm}.mean`] = tf.add(pass.mean, weights[`${name}.bias`]);
    statistics[`${norm}.variance`] = pass.variance;
    return pass;
  };

  const convolve = (x: tf.Tensor, layer: Convolution): Pass => {
    const kernel = `${layer.name}.kernel`;
    const pass = convolution(x, weights[kernel], layer.stride);
    const backward: Pass["backward"] = (dy) => {
      const { dx, dKernel } = pass.backward(dy);
      return { dx, gradients: { [kernel]: dKernel } };
    };
    return chain([{ y: pass.y, backward }, normalize(pass.y, layer)]);
  };

  const run = (x: tf.Tensor, layers: readonly Layer[]): Pass => {
    const passes: Pass[] = [];
    for (const layer of layers) passes.push(runLayer(passes.at(-1)?.y ?? x, layer));
    return chain(passes);
  };

  const runLayer = (x: tf.Tensor, layer: Layer): Pass => {
    switch (layer.kind) {
      case "convolution":
        return convolve(x, layer);
      case "maxPool":
        return maxPool(x, layer.padding);
      case "l2Pool":
        return l2Pool(x);
      case "lrn":
        return lrn(x);
      case "zeroPad":
        return zeroPad(x, layer.before, layer.after);
      case "inception":
        return join(layer.branches.map((branch) => run(x, branch)));
    }
  };

  const [first, ...rest] = TRUNK as readonly [Convolution, ...Layer[]];
  const stem = imageConvolution(images, weights[`${first.name}.kernel`], first.stride);
  const normalized = normalize(stem.y, first);
  const trunk = run(normalized.y, rest);
  const pooled = averagePool(trunk.y);
  const embedded = dense(pooled.y, weights, "dense");
  const network = chain([normalized, trunk, pooled, embedded, dense(embedded.y, weights, "fc1")]);
  return {
    z: network.y,
    statistics,
    backward(dz) {
      const { dx, gradients } = network.backward(dz);
      return { ...gradients, [`${first.name}.kernel`]: stem.kernelGradient(dx) };
    },
  };
}

/** Branches that ran on the same input, joined along the channels. */
function join(branches: readonly Pass[]): Pass {
  const outputs = branches.map(({ y }) => y);
  return {
    y: tf.concat(outputs, 3),
    backward(dy) {
      const widths = outputs.map(({ shape }) => shape[3] as number);
      const results = tf.split(dy, widths, 3).map((part, index) => branches[index].backward(part));
      return {
        dx: results.map(({ dx }) => dx).reduce((sum, dx) => tf.add(sum, dx)),
        gradients: Object.assign({}, ...results.map(({ gradients }) => gradients)),
      };
    },
  };
}
