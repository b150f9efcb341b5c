// What the trainer needs to know about a model and its data. It knows nothing else about either.

import type { Tensor } from "@tensorflow/tfjs-core";
import type { State, TensorData, TensorSpec, Tensors, Values } from "../backend/contract";
import type { Progress, TaskOptions } from "../shared/progress";
import type { Random } from "../shared/random";

/** Tensors outside any backend, by name. */
export type Weights = Record<string, TensorData>;

/** The gradient `left^T right` of a matrix, left unmultiplied so that SGD can add it straight onto the weights. */
export interface FactoredGradient {
  left: Tensor;
  right: Tensor;
}

export type Gradients = Record<string, Tensor | FactoredGradient>;

export interface LossResult {
  /** A scalar: the mean over the batch's real examples. */
  loss: Tensor;
  /** More scalars to average and report, such as the parts of the loss. */
  metrics?: Tensors;
}

export interface GradientResult extends LossResult {
  /** One for each of the model's `weights`. */
  gradients: Gradients;
  /** New values for the model's `buffers`. */
  updates?: Tensors;
}

/** What `train` needs to know of a model. `differentiated` of `@rrnn/core/gradients` makes one from a loss. */
export interface TrainableModel {
  name: string;
  /** Starting values. */
  weights: Weights;
  /** Tensors that the optimizer leaves alone, such as batch-norm statistics. */
  buffers?: Weights;
  /** The shapes of one batch. */
  inputs: Record<string, TensorSpec>;
  /** Any text that changes with the model's settings and data. A checkpoint made under another is refused. */
  identity?: string;
  gradients(inputs: Tensors, weights: Tensors): GradientResult;
  /** The loss as at inference, for validation batches. */
  loss?(inputs: Tensors, weights: Tensors): LossResult;
}

export interface Batch {
  inputs: Record<string, Values>;
  /** How many of its rows are not padding. It weights the batch in averages. */
  size: number;
}

/** Batches by position, so that a checkpoint can resume in mid-epoch. All chance must come from the `random`s given. */
export interface BatchSource {
  /** In each epoch. */
  batches: number;
  /** Plans an epoch, and returns its loader. The next batch is loaded while one trains, so each needs its own arrays. */
  epoch(random: Random): (index: number, random: Random) => Batch | Promise<Batch>;
}

export interface TrainingData {
  training: BatchSource;
  /** Batches to take the model's `loss` on, or a measure of your own on the current weights. Lower is better. */
  validation?: BatchSource | ((weights: State) => Promise<number>);
}

export interface OptimizerOptions {
  /** Default: adamw, which is Adam when `weightDecay` is 0. */
  optimizer?: "sgd" | "adamw";
  /** Default: 0.001. */
  learningRate?: number;
  /** For SGD. Default: 0. */
  momentum?: number;
  /** Decoupled from the gradient; biases are exempt. Default: 0. */
  weightDecay?: number;
  /** Scales all gradients down together when their joint norm is above this. Default: 0, which is off. */
  clipNorm?: number;
}

/** What `train`, and every trainer built on it, takes. */
export interface TrainingOptions extends OptimizerOptions, TaskOptions<TrainingProgress> {
  /** Default: 10. */
  epochs?: number;
  /** Default: constant. Cosine falls to zero over all the epochs. */
  schedule?: "constant" | "cosine";
  /** Steps over which the learning rate rises from zero. Default: 0. */
  warmupSteps?: number;
  /** Default: 0. */
  seed?: number;
  /** Stops after this many epochs in a row without a better validation figure. Default: never. */
  patience?: number;
  /** Given a checkpoint after each epoch, and when training is cancelled. */
  onCheckpoint?: (checkpoint: Uint8Array) => void | Promise<void>;
  /** Also makes one every so many steps. */
  checkpointEvery?: number;
  /**
   * A checkpoint to go on from. The result is bit for bit that of an unbroken run. One that was made with other data or
   * options is refused, but at a constant rate `epochs` may grow.
   */
  resume?: Uint8Array;
}

export interface EpochRecord {
  /** From 1. */
  epoch: number;
  loss: number;
  metrics: Record<string, number>;
  validation?: number;
  validationMetrics?: Record<string, number>;
}

/** `done` and `total` count steps. */
export interface TrainingProgress extends Progress {
  total: number;
  /** From 1. */
  epoch: number;
  /** Of this step's batch. */
  loss: number;
  /** On an epoch's last step. */
  finished?: EpochRecord;
}

export interface TrainingResult {
  /** The weights and buffers of `bestEpoch`. */
  weights: Weights;
  history: EpochRecord[];
  /** The one with the best validation figure; without validation, the last. */
  bestEpoch: number;
  stoppedEarly: boolean;
}
