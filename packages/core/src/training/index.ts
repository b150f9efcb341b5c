export { shuffledBatches } from "./batches";
export { checkChoice, checkNumber } from "./checks";
export {
  checkEmbedder,
  checkKind,
  checkTensors,
  decodeModelFile,
  encodeModelFile,
  fingerprint,
  type ModelFile,
  modelChecksum,
} from "./model-file";
export { multiplyOut } from "./optimizer";
export { TRAINING_OPTION_NAMES } from "./settings";
export { type Split, type SplitOptions, splitByGroup } from "./split";
export { train } from "./train";
export type {
  Batch,
  BatchSource,
  EpochRecord,
  FactoredGradient,
  GradientResult,
  Gradients,
  LossResult,
  OptimizerOptions,
  TrainableModel,
  TrainingData,
  TrainingOptions,
  TrainingProgress,
  TrainingResult,
  Weights,
} from "./types";
