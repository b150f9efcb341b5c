// What a trained RRNN computes. A backend runs these, and `exportOnnx` of @rrnn/backend-onnx writes them to files.

import * as tf from "@tensorflow/tfjs-core";
import type { Computation, Tensors } from "../backend/contract";
import { check } from "../options/check";
import * as is from "../options/schemas";
import type { Weights } from "../training/types";
import { rescale, rrnnCell, rrnnClassifier, rrnnDecoder, unroll } from "./cell";
import { sumRows } from "./losses";
import type { RrnnModel } from "./model";

/** The weights that a computation needs, so that a backend holds no others. */
function constantsOf({ weights }: RrnnModel, names: string[]): Weights {
  const wanted = ["center", "scale", "U", "W", "b1", ...names];
  return Object.fromEntries(Object.entries(weights).filter(([name]) => wanted.includes(name)));
}

/** The mean hidden state of stills `x`, [batch, inputs], each fed `steps` times. */
export function stillFeatures(weights: Tensors, x: tf.Tensor, steps: number): tf.Tensor {
  const states = unroll(weights, rescale(weights, x), steps, true);
  const sum = states.reduce((total, state) => tf.add(total, state));
  return tf.div(sum, steps);
}

/** x [batch, inputs] to features [batch, hidden]. */
export function stillComputation(model: RrnnModel, batch: number): Computation {
  const { inputs, steps } = model.settings;
  return {
    name: "RRNN on stills",
    inputs: { x: { shape: [batch, inputs] } },
    constants: constantsOf(model, []),
    step: ({ x }, weights) => ({ outputs: { features: stillFeatures(weights, x, steps) } }),
  };
}

/** x [batch, inputs] to decoded [steps, batch, inputs], in the units of the input. */
export function decoderComputation(model: RrnnModel, batch: number): Computation {
  const { inputs, steps } = model.settings;
  return {
    name: "RRNN decoder",
    inputs: { x: { shape: [batch, inputs] } },
    constants: constantsOf(model, ["V", "b2"]),
    step({ x }, weights) {
      const scaled = rrnnDecoder(weights, tf.concat(unroll(weights, rescale(weights, x), steps, true)));
      const decoded = tf.add(tf.div(scaled, weights.scale), weights.center);
      return { outputs: { decoded: tf.reshape(decoded, [steps, batch, inputs]) } };
    },
  };
}

/**
 * x [steps, batch, inputs] and mask [steps, batch, 1] to the mean state, features [batch, hidden], and with a
 * classifier the log probabilities summed over frames, evidence [batch, classes].
 */
export function clipComputation(model: RrnnModel, batch: number): Computation {
  const { inputs, steps } = model.settings;
  return {
    name: "RRNN on clips",
    inputs: { x: { shape: [steps, batch, inputs] }, mask: { shape: [steps, batch, 1] } },
    constants: constantsOf(model, ["G", "b3"]),
    step({ x, mask }, weights) {
      const states = tf.concat(unroll(weights, rescale(weights, tf.reshape(x, [-1, inputs])), steps, false));
      const overFrames = (rows: tf.Tensor): tf.Tensor => sumRows(tf.mul(tf.reshape(rows, [steps, batch, -1]), mask));
      const features = tf.div(overFrames(states), tf.maximum(tf.sum(mask, 0), 1));
      return { outputs: { features, ...(weights.G && { evidence: overFrames(rrnnClassifier(weights, states)) }) } };
    },
  };
}

/** One frame x [1, inputs] and the state before it, previous [1, hidden], to the next state and its evidence. */
export function frameComputation(model: RrnnModel): Computation {
  const { inputs, hidden } = model.settings;
  return {
    name: "RRNN on a frame",
    inputs: { x: { shape: [1, inputs] }, previous: { shape: [1, hidden] } },
    constants: constantsOf(model, ["G", "b3"]),
    step({ x, previous }, weights) {
      const state = rrnnCell(weights, rescale(weights, x), previous);
      return { outputs: { state, ...(weights.G && { evidence: rrnnClassifier(weights, state) }) } };
    },
  };
}

/**
 * The model as it was trained to be used, on stills or on clips, for `exportOnnx`.
 *
 * It includes the scaling, and has a fixed batch size, by default 1. For stills it takes `x` [batch, inputs]. For clips
 * it takes `x` [steps, batch, inputs] and `mask` [steps, batch, 1], with 0 for padding. It gives `features` [batch,
 * hidden], and with a classifier `evidence` [batch, classes], the summed log probabilities.
 */
export function rrnnComputation(model: RrnnModel, batch = 1): Computation {
  check("The batch size", batch, is.count);
  return model.settings.repeated ? stillComputation(model, batch) : clipComputation(model, batch);
}
