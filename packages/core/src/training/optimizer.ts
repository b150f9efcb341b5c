// SGD and AdamW as pure tfjs functions. Their cost is the number of passes over tensors the size of the weights, so
// scalars are folded together, or into the small factors of a gradient, before they meet one.

import * as tf from "@tensorflow/tfjs-core";
import type { TensorSpec, Tensors, Values } from "../backend/contract";
import type { FactoredGradient, Gradients, OptimizerOptions, Weights } from "./types";

type Settings = Required<OptimizerOptions>;
type Gradient = Gradients[string];

const BETA_1 = 0.9;
const BETA_2 = 0.999;
const EPSILON = 1e-8;

/** The scalars that change from step to step. */
export interface Optimizer {
  inputs: Record<string, TensorSpec>;
  /** `step` counts from 0. */
  inputsAt(step: number, learningRate: number): Record<string, Values>;
  /** Its running averages, all zero. */
  createSlots(weights: Weights): Weights;
  /** New values for the weights and the slots. */
  update(inputs: Tensors, state: Tensors, gradients: Gradients): Tensors;
}

const isFactored = (gradient: Gradient): gradient is FactoredGradient => "left" in gradient;

/** A gradient as one tensor, times `scale`. */
export function multiplyOut(gradient: Gradient, scale?: tf.Tensor): tf.Tensor {
  const scaled = (tensor: tf.Tensor): tf.Tensor => (scale ? tf.mul(tensor, scale) : tensor);
  return isFactored(gradient) ? tf.matMul(scaled(gradient.left), gradient.right, true) : scaled(gradient);
}

function clip(gradients: Gradients, clipNorm: number): { gradients: Gradients; scale?: tf.Tensor } {
  if (clipNorm === 0) return { gradients };
  const whole = Object.entries(gradients).map(([name, gradient]) => [name, multiplyOut(gradient)] as const);
  const squares = whole.map(([, gradient]) => tf.sum(tf.square(gradient)));
  const norm = tf.sqrt(squares.reduce((total, square) => tf.add(total, square)));
  return { gradients: Object.fromEntries(whole), scale: tf.div(clipNorm, tf.maximum(norm, clipNorm)) };
}

export function createOptimizer({ optimizer, momentum, weightDecay, clipNorm }: Settings): Optimizer {
  const adam = optimizer === "adamw";
  const slotNames = adam ? ["mean", "square"] : momentum > 0 ? ["velocity"] : [];

  const scalarsAt = (step: number, learningRate: number): Record<string, number> => {
    // The slots hold plain decayed sums; (1 - beta) and the bias corrections live here, which saves two passes.
    const meanScale = (1 - BETA_1) / (1 - BETA_1 ** (step + 1));
    const rootScale = Math.sqrt((1 - BETA_2) / (1 - BETA_2 ** (step + 1)));
    return {
      optimizer_step: adam ? (-learningRate * meanScale) / rootScale : -learningRate,
      ...(adam && { optimizer_epsilon: EPSILON / rootScale }),
      ...(weightDecay > 0 && { optimizer_keep: 1 - learningRate * weightDecay }),
    };
  };

  return {
    inputs: Object.fromEntries(Object.keys(scalarsAt(0, 0)).map((name) => [name, { shape: [] }])),
    inputsAt: (step, learningRate) =>
      Object.fromEntries(
        Object.entries(scalarsAt(step, learningRate)).map(([name, value]) => [name, Float32Array.of(value)]),
      ),
    createSlots: (weights) =>
      Object.fromEntries(
        Object.entries(weights).flatMap(([name, { shape, data }]) =>
          slotNames.map((slot) => [`optimizer.${slot}.${name}`, { shape, data: new Float32Array(data.length) }]),
        ),
      ),
    update(inputs, state, unclipped) {
      const { gradients, scale } = clip(unclipped, clipNorm);
      const step = inputs.optimizer_step;
      const updates: Tensors = {};
      for (const [name, gradient] of Object.entries(gradients)) {
        const accumulate = (slot: string, keep: number, value: tf.Tensor): tf.Tensor => {
          const key = `optimizer.${slot}.${name}`;
          updates[key] = tf.add(tf.mul(state[key], keep), value);
          return updates[key];
        };
        const change = (): tf.Tensor => {
          if (slotNames.length === 0) return multiplyOut(gradient, scale ? tf.mul(step, scale) : step);
          const whole = multiplyOut(gradient, scale);
          if (!adam) return tf.mul(accumulate("velocity", momentum, whole), step);
          const mean = accumulate("mean", BETA_1, whole);
          const square = accumulate("square", BETA_2, tf.mul(whole, whole));
          return tf.mul(tf.div(mean, tf.add(tf.sqrt(square), inputs.optimizer_epsilon)), step);
        };
        const weight = state[name];
        const kept = weightDecay > 0 && weight.rank > 1 ? tf.mul(weight, inputs.optimizer_keep) : weight;
        updates[name] = tf.add(change(), kept);
      }
      return updates;
    },
  };
}
