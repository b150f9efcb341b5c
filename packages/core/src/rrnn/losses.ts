// The objective, equations 3 to 8. Each term is summed over a sequence's steps and averaged over the batch.

import * as tf from "@tensorflow/tfjs-core";
import type { TensorSpec, Tensors } from "../backend/contract";
import type { LossResult } from "../training/types";
import { decode, logProbabilities, rescale, unroll } from "./cell";

/** The shape of a training batch, and the weights of the terms. */
export interface Objective {
  steps: number;
  batchSize: number;
  /** Whether each example is one vector, fed at every step. */
  repeated: boolean;
  alpha: number;
  beta: number;
}

/** What the forward pass leaves for the backward pass. */
export interface Forward extends LossResult {
  /** Scaled, [steps * batch, inputs] or, if repeated, [batch, inputs]. */
  x: tf.Tensor;
  /** [batch, hidden] for each step. */
  states: tf.Tensor[];
  /** The same as [steps * batch, hidden]. */
  allStates: tf.Tensor;
  /** [steps, batch, inputs]. */
  decoded: tf.Tensor;
  /** Decoded outputs less their targets, and zero at padding: [steps, batch, inputs]. */
  errors: tf.Tensor;
  /** The mean decoded output less the mean target, [batch, inputs]. */
  meanErrors: tf.Tensor;
  /** Real steps in each sequence, [batch, 1], and at least 1. */
  lengths: tf.Tensor;
  /** How many sequences are not padding. */
  examples: tf.Tensor;
  /** [steps, batch, classes], when there are labels. */
  logP?: tf.Tensor;
}

/** `mask` is 1 for a real step and 0 for padding, which only follows real steps. `labels` are one-hot. */
export function batchInputs(objective: Objective, inputs: number, classes: number): Record<string, TensorSpec> {
  const { steps, batchSize, repeated } = objective;
  return {
    x: { shape: [repeated ? batchSize : steps * batchSize, inputs] },
    targets: { shape: [steps, batchSize, inputs] },
    mask: { shape: [steps, batchSize, 1] },
    ...(classes > 0 && { labels: { shape: [batchSize, classes] } }),
  };
}

export function forward(weights: Tensors, batch: Tensors, objective: Objective): Forward {
  const { steps, batchSize, repeated, alpha, beta } = objective;
  const { mask, labels } = batch;
  const bySteps = (rows: tf.Tensor): tf.Tensor => tf.reshape(rows, [steps, batchSize, -1]);
  const examples = tf.sum(tf.slice(mask, [0, 0, 0], [1, -1, -1]));
  const batchMean = (terms: tf.Tensor): tf.Tensor => tf.div(tf.sum(terms), examples);

  const x = rescale(weights, batch.x);
  const states = unroll(weights, x, steps, repeated);
  const allStates = tf.concat(states);
  const decoded = bySteps(decode(weights, allStates));

  // Equation 3: the squared distance of each decoded output from its target.
  const errors = tf.mul(tf.sub(decoded, rescale(weights, batch.targets)), mask);
  const f1 = batchMean(tf.square(errors));

  // Equation 4: the squared distance of the mean output from the mean target.
  const lengths = tf.maximum(tf.sum(mask, 0), 1);
  const meanErrors = tf.div(sumRows(errors), lengths);
  const f2 = batchMean(tf.square(meanErrors));

  // Equation 5: minus the log probability of the right class, at each step.
  const logP = labels && bySteps(logProbabilities(weights, allStates));
  const f3 = logP && tf.neg(batchMean(tf.mul(tf.mul(logP, labels), mask)));

  // Equation 8.
  const regression = tf.add(f1, tf.mul(f2, alpha));
  const loss = f3 ? tf.add(regression, tf.mul(f3, beta)) : regression;
  const metrics = { f1, f2, ...(f3 && { f3 }) };
  return { loss, metrics, x, states, allStates, decoded, errors, meanErrors, lengths, examples, logP };
}

/** A sum over the first axis. As a product it needs no transposed copy, which `tf.sum` makes on WASM. */
export function sumRows(tensor: tf.Tensor): tf.Tensor {
  const [count, ...rest] = tensor.shape;
  return tf.reshape(tf.matMul(tf.ones([1, count]), tf.reshape(tensor, [count, -1])), rest);
}
