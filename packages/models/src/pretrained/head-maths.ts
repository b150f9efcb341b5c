// The default head, step by step. Fitting runs the same steps, each with the weights that the earlier ones gave.

import { ramp } from "@rrnn/align-rotate";
import type { Tensors } from "@rrnn/core";
import * as tf from "@tensorflow/tfjs-core";
import { BASE } from "./base";

const DIMENSIONS = 256;
const CROWDS = 64;

export const DEFAULT_HEAD_SHAPES = {
  /** Of frontal faces, then of profiles. */
  means: [2, BASE.dimensions],
  resnetWhitener: [BASE.resnet, BASE.resnet],
  projection: [BASE.dimensions, DIMENSIONS],
  covariance: [DIMENSIONS, DIMENSIONS],
  crowds: [CROWDS, DIMENSIONS],
  logCrowdSizes: [CROWDS],
  usualCommonness: [1],
} as const;

const PROFILE = { from: 25, to: 60 };
/** ResNet-29's weight beside faceres. */
const RESNET_WEIGHT = { frontal: 0.72, profile: 0.4 };
const KEPT_LENGTH = { resnet: 0.5, projected: 0.7 };
const COMMONNESS = { sharpness: 12, crowdWeight: 0.33, spreadWeight: 2.2 };
/** A face unlike any that the head was fitted on is not trusted to be as rare as it seems. */
const LEAST_LENGTH = 0.95;

function lengthOf(rows: tf.Tensor): tf.Tensor {
  return tf.sqrt(tf.add(tf.sum(tf.square(rows), 1, true), 1e-12));
}

function unit(rows: tf.Tensor): tf.Tensor {
  return tf.div(rows, lengthOf(rows));
}

/** Rows whose length is raised to `power`: 1 keeps it, and 0 gives length one. */
function shortened(rows: tf.Tensor, power: number): tf.Tensor {
  return tf.mul(rows, tf.exp(tf.mul(tf.log(lengthOf(rows)), power - 1)));
}

function partsOf(rows: tf.Tensor): tf.Tensor[] {
  return [tf.slice(rows, [0, 0], [-1, BASE.resnet]), tf.slice(rows, [0, BASE.resnet], [-1, BASE.faceres])];
}

/** Rows are faces. `pose` is [faces, 2]: how much each counts as frontal, and as a profile. */
export const defaultHeadSteps = {
  poseOf(yaw = 0): [number, number] {
    const profile = ramp(Math.abs(yaw), PROFILE.from, PROFILE.to);
    return [1 - profile, profile];
  },

  /** The root tames the few large activations of faceres. */
  scale(vectors: tf.Tensor): tf.Tensor {
    const [resnet, faceres] = partsOf(vectors);
    return tf.concat([unit(resnet), unit(tf.sqrt(tf.relu(faceres)))], 1);
  },

  /** Gives the two networks' parts. */
  centre(scaled: tf.Tensor, pose: tf.Tensor, means: tf.Tensor): tf.Tensor[] {
    return partsOf(tf.sub(scaled, tf.matMul(pose, means)));
  },

  /** ResNet-29 was trained for Euclidean distance, so its part keeps some of its length. */
  join([resnet, faceres]: tf.Tensor[], pose: tf.Tensor, resnetWhitener: tf.Tensor): tf.Tensor {
    const weight = tf.matMul(pose, tf.tensor2d([[RESNET_WEIGHT.frontal], [RESNET_WEIGHT.profile]]));
    const part = shortened(tf.matMul(resnet, resnetWhitener), KEPT_LENGTH.resnet);
    return tf.concat([tf.mul(part, weight), unit(faceres)], 1);
  },

  unit,

  /** How much a face resembles people at large: its nearness to crowds, and the spread of its similarity to anyone. */
  commonness(directions: tf.Tensor, { covariance, crowds, logCrowdSizes }: Tensors): tf.Tensor {
    const { sharpness, crowdWeight, spreadWeight } = COMMONNESS;
    const nearness = tf.add(tf.mul(tf.matMul(directions, crowds, false, true), sharpness), logCrowdSizes);
    const crowding = tf.log(tf.sum(tf.exp(nearness), 1, true));
    const spread = tf.sqrt(tf.relu(tf.sum(tf.mul(tf.matMul(directions, covariance), directions), 1, true)));
    return tf.add(tf.mul(crowding, crowdWeight / sharpness), tf.mul(spread, spreadWeight));
  },
};

/** A common-looking face gets a longer vector, which puts it further from everyone: score normalisation, built in. */
export function defaultEmbedding(vectors: tf.Tensor, pose: tf.Tensor, weights: Tensors): tf.Tensor {
  const { scale, centre, join, commonness } = defaultHeadSteps;
  const joined = join(centre(scale(vectors), pose, weights.means), pose, weights.resnetWhitener);
  const projected = tf.matMul(joined, weights.projection);
  const directions = unit(projected);
  const length = tf.add(tf.sub(commonness(directions, weights), weights.usualCommonness), 1);
  return tf.mul(shortened(projected, KEPT_LENGTH.projected), tf.maximum(length, LEAST_LENGTH));
}
