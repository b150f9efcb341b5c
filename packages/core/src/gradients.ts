import * as tf from "@tensorflow/tfjs-core";
import type { Tensors } from "./backend/contract";
import type { TrainableModel } from "./training/types";

/**
 * Makes `tf.grads` work. In Node, tfjs-core alone has no gradients, and the module that defines them loads only through a
 * bundler, so our build carries a copy. Does nothing where they are registered already.
 */
export async function registerGradients(): Promise<void> {
  if (tf.getGradient("Abs") && tf.getGradient("ZerosLike")) return;
  await import("@tensorflow/tfjs-core/dist/register_all_gradients.js");
}

/**
 * A model for `train` from its loss alone, with gradients by automatic differentiation. The loss must use every weight.
 *
 * This model, built from RRNN's cell and losses, learns to turn a point round a circle.
 *
 * @example
 * ```ts
 * import { reconstructionLoss, rrnnCell, rrnnDecoder, sequenceLoss, shuffledBatches, train } from "@rrnn/core";
 * import { differentiated } from "@rrnn/core/gradients";
 * import { createBackend } from "@rrnn/node";
 * import * as tf from "@tensorflow/tfjs-core";
 *
 * const noise = (...shape: number[]) => ({
 *   shape,
 *   data: new Float32Array(tf.util.sizeFromShape(shape)).map(() => Math.random() - 0.5),
 * });
 * const weights = { U: noise(8, 2), W: noise(8, 8), b1: noise(8), V: noise(2, 8), b2: noise(2) };
 * const inputs = { x: { shape: [16, 2] }, targets: { shape: [3, 16, 2] } };
 *
 * const model = await differentiated({ name: "turner", weights, inputs }, ({ x, targets }, weights) => {
 *   const states: tf.Tensor[] = [];
 *   for (let step = 0; step < 3; step++) states.push(rrnnCell(weights, x, states.at(-1)));
 *   const decoded = tf.stack(states.map((state) => rrnnDecoder(weights, state)));
 *   return tf.add(reconstructionLoss(decoded, targets), tf.mul(0.1, sequenceLoss(decoded, targets)));
 * });
 *
 * const points = (angles: number[], turn: number) =>
 *   angles.flatMap((a) => [Math.cos(a + turn) / 2, Math.sin(a + turn) / 2]);
 * const training = shuffledBatches([...Array(64).keys()], 16, (angles) => ({
 *   x: Float32Array.from(points(angles, 0)),
 *   targets: Float32Array.from([0, 0.5, 1].flatMap((turn) => points(angles, turn))),
 * }));
 * const { history } = await train(await createBackend(), model, { training }, { epochs: 50, learningRate: 0.02 });
 * console.log(history[0].loss, history[49].loss);
 * ```
 */
export async function differentiated(
  model: Omit<TrainableModel, "gradients" | "loss">,
  lossOf: (inputs: Tensors, weights: Tensors) => tf.Tensor,
): Promise<TrainableModel> {
  await registerGradients();
  const names = Object.keys(model.weights);
  const named = (tensors: tf.Tensor[]): Tensors => Object.fromEntries(names.map((name, at) => [name, tensors[at]]));
  return {
    ...model,
    loss: (inputs, weights) => ({ loss: lossOf(inputs, weights) }),
    gradients(inputs, weights) {
      const lossAt = (...tensors: tf.Tensor[]): tf.Tensor => lossOf(inputs, { ...weights, ...named(tensors) });
      const { value, grads } = tf.valueAndGrads(lossAt)(names.map((name) => weights[name]));
      return { loss: value, gradients: named(grads) };
    },
  };
}
