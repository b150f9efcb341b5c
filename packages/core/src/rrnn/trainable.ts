// Sequences and the network, in the form that the trainer takes.

import { createRandom } from "../shared/random";
import { shuffledBatches } from "../training/batches";
import { fingerprint } from "../training/model-file";
import type { Batch, BatchSource, TrainableModel, Weights } from "../training/types";
import { lossAndGradients } from "./backward";
import { fitScaling, initialWeights } from "./initial";
import type { RrnnSettings } from "./model";
import { batchInputs, forward, type Objective } from "./objective";
import type { Sequence } from "./sequences";
import type { Vector } from "./vectors";

type Packed = Record<string, Float32Array>;

function emptyBatch({ inputs, steps, repeated, classes }: RrnnSettings, batchSize: number): Packed {
  return {
    x: new Float32Array((repeated ? 1 : steps) * batchSize * inputs),
    targets: new Float32Array(steps * batchSize * inputs),
    mask: new Float32Array(steps * batchSize),
    ...(classes.length > 0 && { labels: new Float32Array(batchSize * classes.length) }),
  };
}

function packInto(batch: Packed, sequences: readonly Sequence[], settings: RrnnSettings, batchSize: number): Packed {
  const { inputs, repeated, classes } = settings;
  const { x, targets, mask, labels } = batch;
  for (const array of Object.values(batch)) array.fill(0);
  sequences.forEach((sequence, example) => {
    sequence.targets.forEach((target, step) => {
      const row = step * batchSize + example;
      if (!repeated || step === 0) x.set(sequence.inputs[step] ?? sequence.inputs[0], row * inputs);
      targets.set(target, row * inputs);
      mask[row] = 1;
    });
    if (classes.length > 0) labels[example * classes.length + classes.indexOf(sequence.label ?? "")] = 1;
  });
  return batch;
}

/** Lays sequences out step by step, padded with zeros to `batchSize` and to the model's steps. */
export function packBatch(sequences: readonly Sequence[], settings: RrnnSettings, batchSize: number): Batch["inputs"] {
  return packInto(emptyBatch(settings, batchSize), sequences, settings, batchSize);
}

export function sequenceBatches(sequences: readonly Sequence[], settings: RrnnSettings, size: number): BatchSource {
  // One batch trains while the next is loaded, so two sets of arrays take turns. New ones cost a tenth of a small step.
  const sets = [emptyBatch(settings, size), emptyBatch(settings, size)];
  return shuffledBatches(sequences, size, (chosen) => packInto(sets.reverse()[0], chosen, settings, size));
}

/** Sequences share their targets, so each vector is visited once. */
export function distinctVectors(sequences: readonly Sequence[]): Vector[] {
  return [...new Set(sequences.flatMap(({ inputs, targets }) => [...inputs, ...targets]))];
}

export function dataIdentity(sequences: readonly Sequence[]): string {
  const layout = sequences.map(({ inputs, targets, label }) => [inputs.length, targets.length, label]);
  const values = distinctVectors(sequences).map((vector) =>
    vector instanceof Float32Array ? vector : Float32Array.from(vector),
  );
  return fingerprint([JSON.stringify(layout), ...values]);
}

export function startingWeights(sequences: readonly Sequence[], settings: RrnnSettings, seed: number): Weights {
  return { ...initialWeights(settings, createRandom(seed)), ...fitScaling(distinctVectors(sequences)) };
}

/** The network for `train`, from given weights: for batches of your own, or to train a model further. */
export function trainableRrnn(settings: RrnnSettings, start: Weights, batchSize: number): TrainableModel {
  const objective: Objective = { ...settings, batchSize };
  const { center, scale, ...weights } = start;
  return {
    name: "RRNN",
    weights,
    buffers: { center, scale },
    inputs: batchInputs(objective, settings.inputs, settings.classes.length),
    gradients: (batch, tensors) => lossAndGradients(tensors, batch, objective),
    loss: (batch, tensors) => forward(tensors, batch, objective),
  };
}
