export { euclidean, groupBy } from "@rrnn/core/contracts";
export { type BCubed, bcubed } from "./metrics/bcubed";
export {
  bestThreshold,
  crossValidatePairs,
  crossValidateRefitted,
  type FoldResult,
  type PairResult,
  type RefitContext,
} from "./metrics/pairs";
export { firstOfEachPerson, type PoseTable, poseTable, rankCurve, ranksOf } from "./metrics/ranks";
export { type Roc, type RocPoint, rocCurve, type ScoredPair, trueAcceptRateAt } from "./metrics/roc";
export { meanOf, type Spread, spreadOf } from "./metrics/spread";
export { DATASETS, type DatasetInfo, type DatasetName } from "./readers/catalog";
export { type CelebAPhoto, readCelebA } from "./readers/celeba";
export { type Cfp, type CfpPhoto, readCfp } from "./readers/cfp";
export { detectLayout, type Layout, type PeopleLister, type PhotoSet, readPhotoSet } from "./readers/layout";
export { type Lfw, readLfw } from "./readers/lfw";
export { type LondonPhoto, londonProtocol, readLondon } from "./readers/london";
export { type MultiPieOptions, type MultiPiePhoto, multiPieProtocol, readMultiPie } from "./readers/multipie";
export { readYtc, type SourcedClip, type TrialOptions, ytcTrials } from "./readers/ytc";
export { listFrames, readYtf, type Ytf } from "./readers/ytf";
export {
  type FoldOptions,
  foldsByPerson,
  groupByPerson,
  type HoldOutOptions,
  holdOutPeople,
  samplesOf,
  splitEachPerson,
  withoutPeople,
} from "./splits";
export type {
  Distance,
  IdentificationProtocol,
  Labelled,
  Pair,
  PairFold,
  PairProtocol,
  PosedSample,
  Sample,
  Split,
} from "./types";
