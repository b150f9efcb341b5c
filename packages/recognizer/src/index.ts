export { type BatchOptions, type Outcome, runBatch } from "./batch";
export type { CroppedFace, DescribedFace, Engine, FaceRequest, Selection } from "./engine";
export * from "./naming/index";
export * from "./pixels/index";
export * from "./video/index";
