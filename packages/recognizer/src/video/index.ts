export { evidenceOf, type FrameFeatures, worthOf } from "./evidence";
export type { VideoOptions, VideoSummary } from "./follow";
export {
  checkRate,
  type Frames,
  progressAt,
  type ReadVideoOptions,
  SLOT_TOLERANCE,
  type TimedFrame,
  type VideoOpener,
} from "./frames";
export type { LiveResult, TrackedFace, WatchOptions } from "./live";
export type { Video, VideoEnrolment, VideoMethods, VideoVerification } from "./methods";
export { createVideoModel, packVideoModel, type VideoModel } from "./model";
export type { Known } from "./naming";
export { boxAt, type Sighting } from "./sightings";
export { type Subject, type SubjectOptions, subjectOf } from "./subject";
export type { IdentifyVideoOptions, Timeline, Track } from "./timeline";
