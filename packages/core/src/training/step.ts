// A model and an optimizer, joined into the computations that a backend runs.

import type { Computation, State } from "../backend/contract";
import { RrnnError } from "../errors";
import type { Optimizer } from "./optimizer";
import type { TrainableModel } from "./types";

export function trainingStep(model: TrainableModel, optimizer: Optimizer, state: State): Computation {
  return {
    name: `${model.name} training step`,
    inputs: { ...model.inputs, ...optimizer.inputs },
    state,
    step(inputs, weights) {
      const { loss, metrics, gradients, updates } = model.gradients(inputs, weights);
      const missing = Object.keys(model.weights).find((name) => !gradients[name]);
      if (missing) throw new RrnnError("INVALID_ARGUMENT", `${model.name} gave no gradient for "${missing}".`);
      return {
        outputs: { ...metrics, loss },
        updates: { ...updates, ...optimizer.update(inputs, weights, gradients) },
      };
    },
  };
}

export function validationStep(model: TrainableModel, state: State): Computation {
  const lossOf = model.loss?.bind(model);
  if (!lossOf) throw new RrnnError("INVALID_ARGUMENT", `${model.name} needs a loss function to validate on batches.`);
  return {
    name: `${model.name} validation step`,
    inputs: model.inputs,
    state,
    step(inputs, weights) {
      const { loss, metrics } = lossOf(inputs, weights);
      return { outputs: { ...metrics, loss } };
    },
  };
}
