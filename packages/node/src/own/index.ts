export { loadModelFile } from "./files";
export { loadDetector, loadEmbedder, loadHead } from "./load";
export { type DetectorSpec, type EmbedderSpec, parseDetectorSpec, parseEmbedderSpec } from "./specs";
