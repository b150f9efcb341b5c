// For rrnn's own packages and scripts. It is no part of the API, and may change in any minor release.
// It loads no tfjs.

export { type Shapes, sameShape, sizeOf } from "./backend/checks";
export type { OnnxPort } from "./backend/contract";
export { mapValues } from "./backend/records";
export { check, checkOptions } from "./options/check";
export * as is from "./options/schemas";
export { rrnnId } from "./rrnn/model";
export { type PoseSample, poseSteps, type VideoSample } from "./rrnn/sequences";
export type { VideoResult } from "./rrnn/totals";
export type { SampleOptions, TrainedRrnn } from "./rrnn/train";
export { meanVector, type Vector } from "./rrnn/vectors";
export { decodeKernel } from "./shared/kernels";
export { createPacer, createQueue } from "./shared/pacing";
export { looksLikeConnection, postgresUrlIn } from "./shared/secrets";
export { checkLengths, dot, euclidean, lengthOf, unitLength } from "./shared/vectors";
export {
  checkEmbedder,
  checkKind,
  checkWeights,
  fingerprint,
  type ModelFile,
  modelChecksum,
} from "./training/model-file";
export { TRAINING_OPTIONS } from "./training/settings";
export { splitByGroup } from "./training/split";
export type { EpochRecord, TrainingProgress, TrainingResult } from "./training/types";
