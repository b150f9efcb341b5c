import type { Tensors } from "@rrnn/core";
import * as tf from "@tensorflow/tfjs-core";
import { BATCH_NORM_EPSILON, LRN } from "../architecture";
import type { Pass } from "./rows";

export interface BatchNormPass extends Pass {
  /** The batch's own statistics for each channel. The variance is the unbiased one. */
  mean: tf.Tensor;
  variance: tf.Tensor;
}

/** Batch norm on the batch's statistics, then ReLU, with the weights `<name>.scale` and `<name>.offset`. */
export function batchNormRelu(x: tf.Tensor, weights: Tensors, name: string): BatchNormPass {
  const [height, width, batch, channels] = x.shape;
  const pixels = height * width;
  const count = pixels * batch;
  // Long rows: broadcasting and summing over a few channels at a time is several times slower.
  const rows = (map: tf.Tensor): tf.Tensor => tf.reshape(map, [pixels, -1]);
  const repeat = (perChannel: tf.Tensor): tf.Tensor => tf.tile(perChannel, [batch]);
  const total = (map: tf.Tensor): tf.Tensor =>
    tf.sum(tf.reshape(tf.matMul(tf.ones([1, pixels]), map), [batch, channels]), 0);

  const { y, centred, mean, variance, precision, gain } = tf.tidy(() => {
    const mean = tf.div(total(rows(x)), count);
    const centred = tf.sub(rows(x), repeat(mean));
    const variance = tf.div(total(tf.square(centred)), count);
    const precision = tf.rsqrt(tf.add(variance, BATCH_NORM_EPSILON));
    const gain = tf.mul(weights[`${name}.scale`], precision);
    const y = tf.relu(tf.add(tf.mul(centred, repeat(gain)), repeat(weights[`${name}.offset`])));
    return { y, centred, mean, variance, precision, gain };
  });
  return {
    y: tf.reshape(y, x.shape),
    mean,
    variance: tf.mul(variance, count / Math.max(1, count - 1)),
    backward(dy) {
      const passed = tf.mul(rows(dy), tf.cast(tf.greater(y, 0), "float32"));
      const dOffset = total(passed);
      const dScale = tf.mul(total(tf.mul(passed, centred)), precision);
      const throughVariance = tf.mul(centred, repeat(tf.div(tf.mul(dScale, precision), count)));
      const dx = tf.mul(tf.sub(tf.sub(passed, throughVariance), repeat(tf.div(dOffset, count))), repeat(gain));
      return { dx: tf.reshape(dx, x.shape), gradients: { [`${name}.scale`]: dScale, [`${name}.offset`]: dOffset } };
    },
  };
}

/** LRN's window is a product with a band matrix. Strips of this many channels skip most of its zeros. */
const STRIP = 64;

/** Alpha times the sum over each channel's window. */
function neighbours(x: tf.Tensor): tf.Tensor {
  const [rows, channels] = x.shape;
  const strips: tf.Tensor[] = [];
  for (let first = 0; first < channels; first += STRIP) {
    const outputs = Math.min(STRIP, channels - first);
    const from = Math.max(0, first - LRN.radius);
    const inputs = Math.min(channels, first + outputs + LRN.radius) - from;
    const band = new Float32Array(inputs * outputs).map((_, index) =>
      Math.abs(from + Math.floor(index / outputs) - first - (index % outputs)) <= LRN.radius ? LRN.alpha : 0,
    );
    strips.push(tf.matMul(tf.slice(x, [0, from], [rows, inputs]), tf.tensor2d(band, [inputs, outputs])));
  }
  return tf.concat(strips, 1);
}

/** Local response normalisation across the last dimension, whatever the others are. */
export function lrn(x: tf.Tensor): Pass {
  const channels = x.shape[x.rank - 1];
  const flat = tf.reshape(x, [-1, channels]);
  const { y, energy, factor } = tf.tidy(() => {
    const energy = tf.add(neighbours(tf.square(flat)), LRN.bias);
    // The power of -3/4 from square roots, which cost a fraction of `pow`.
    const factor = tf.div(tf.sqrt(tf.sqrt(energy)), energy);
    return { y: tf.mul(flat, factor), energy, factor };
  });
  return {
    y: tf.reshape(y, x.shape),
    backward(dy) {
      const direct = tf.mul(tf.reshape(dy, flat.shape), factor);
      const shared = neighbours(tf.div(tf.mul(direct, flat), energy));
      return { dx: tf.reshape(tf.sub(direct, tf.mul(tf.mul(flat, shared), 2 * LRN.beta)), x.shape), gradients: {} };
    },
  };
}
