export { type Clip, type ClipOptions, describeClips, withEmbeddings } from "./clips";
export { compareVideoMethods, type MethodResult } from "./compare";
export type { NetworkOptions } from "./network";
export { type Shrinking, shrinkingEngine } from "./shrink";
export { type TrainedVideoModel, trainVideoModel, type VideoTrainingOptions } from "./train";
export { evaluateYtc, methodSection, type VideoEvaluation, videoReport, type YtcOptions } from "./ytc";
export { evaluateYtf, type YtfEvaluation, ytfReport } from "./ytf";
