export { weightUrls } from "../urls";
export { BASE } from "./base";
export { loadPretrainedDetector } from "./detector";
export { loadPretrainedEmbedder } from "./embedder";
export { loadPretrainedLandmarker } from "./landmarker";
export type { ModelSource } from "./weights";
