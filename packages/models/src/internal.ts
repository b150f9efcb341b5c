// For rrnn's own packages and scripts. It is no part of the API, and may change in any minor release.

export {
  type CorrectionShape,
  correct,
  correctionShapes,
  createCorrection,
  encodeCorrection,
  type FittedCorrection,
  readingOf,
} from "./heads/correction";
export { asHeadOf, redirect } from "./heads/rrnn";
export type { LoadedHead } from "./heads/stacking";
export { CUES } from "./judge/cues";
export { createJudge, encodeJudge, type FittedJudge } from "./judge/judge";
export { type Adaptation, adaptedHead, encodeAdaptation } from "./own/adaptation";
export { EMBEDDER_PRESETS } from "./own/conventions";
export { loadEmbedderFile } from "./own/embedder-file";
export { loadHeadFile } from "./own/head-file";
export { type OwnDetector, yunetDetector } from "./own/yunet";
export { loadParts } from "./parts";
export { BASE } from "./pretrained/base";
export { createDefaultHead, type DefaultHead } from "./pretrained/head";
export { DEFAULT_HEAD_SHAPES, defaultHeadSteps, HANDICAPS, type Handicap } from "./pretrained/head-maths";
export type { Network } from "./pretrained/network";
export type { ModelSource } from "./pretrained/weights";
export {
  createGrader,
  encodeQuality,
  type FaceGrader,
  FLAWS,
  qualityOdds,
  qualityRows,
  qualityShapes,
} from "./quality";
