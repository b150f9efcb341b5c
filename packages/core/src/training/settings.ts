import { RrnnError } from "../errors";
import { checkChoice, checkNumber } from "./checks";
import type { OptimizerOptions, TrainingOptions } from "./types";

/** For callers that pass these on among options of their own. */
export const TRAINING_OPTION_NAMES = [
  "optimizer",
  "learningRate",
  "momentum",
  "weightDecay",
  "clipNorm",
  "epochs",
  "schedule",
  "warmupSteps",
  "seed",
  "patience",
  "onCheckpoint",
  "checkpointEvery",
  "resume",
  "signal",
  "onProgress",
] as const satisfies readonly (keyof TrainingOptions)[];

/** Every option that shapes the course of training, with its default filled in. */
export type TrainingSettings = Required<
  OptimizerOptions & Pick<TrainingOptions, "epochs" | "schedule" | "warmupSteps" | "seed">
>;

export function resolveSettings(options: TrainingOptions): TrainingSettings {
  const settings: TrainingSettings = {
    optimizer: checkChoice("optimizer", options.optimizer ?? "adamw", ["sgd", "adamw"]),
    learningRate: checkNumber("learningRate", options.learningRate ?? 0.001, "a number above 0"),
    momentum: checkNumber("momentum", options.momentum ?? 0, "a number from 0 to below 1"),
    weightDecay: checkNumber("weightDecay", options.weightDecay ?? 0, "a number, 0 or more"),
    clipNorm: checkNumber("clipNorm", options.clipNorm ?? 0, "a number, 0 or more"),
    epochs: checkNumber("epochs", options.epochs ?? 10, "a whole number above 0"),
    schedule: checkChoice("schedule", options.schedule ?? "constant", ["constant", "cosine"]),
    warmupSteps: checkNumber("warmupSteps", options.warmupSteps ?? 0, "a whole number, 0 or more"),
    seed: checkNumber("seed", options.seed ?? 0, "a whole number"),
  };
  for (const name of ["patience", "checkpointEvery"] as const) {
    if (options[name] !== undefined) checkNumber(name, options[name], "a whole number above 0");
  }
  if (settings.momentum > 0 && settings.optimizer !== "sgd") {
    throw new RrnnError("INVALID_ARGUMENT", 'momentum is for the optimizer "sgd". AdamW has its own.');
  }
  return settings;
}

/** `step` counts from 0. */
export function learningRateAt(settings: TrainingSettings, step: number, totalSteps: number): number {
  const warmup = Math.min(1, (step + 1) / (settings.warmupSteps + 1));
  const decay = settings.schedule === "cosine" ? (1 + Math.cos((Math.PI * step) / totalSteps)) / 2 : 1;
  return settings.learningRate * warmup * decay;
}
