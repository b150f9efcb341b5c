export { exportRrnnFile } from "./export";
export {
  evaluateLondon,
  evaluateMultiPie,
  type PoseEvaluation,
  type PoseMethodResult,
  type PoseScores,
} from "./identify";
export { FEATURE_SPACES, type FeatureSpace, POSE_TRAINING } from "./methods";
export { poseReport, poseVerificationReport } from "./report";
export type { PoseOptions } from "./setup";
export { type PoseHeadOptions, type TrainedPoseHead, trainPoseHead } from "./train";
export { type CfpPoseOptions, evaluateCfpPoses, type PoseVerification } from "./verify";
export { trainPoseHeadOnVideos } from "./videos";
