import type * as Loaders from "./load";

export { loadModelFile } from "./files";
export { type DetectorSpec, type EmbedderSpec, parseDetectorSpec, parseEmbedderSpec } from "./specs";

// The loaders bring tfjs with them, which a thread that leaves the computing to workers should not wait for.
const loaders = (): Promise<typeof Loaders> => import("./load");

export const loadDetector: typeof Loaders.loadDetector = async (...args) => (await loaders()).loadDetector(...args);
export const loadEmbedder: typeof Loaders.loadEmbedder = async (...args) => (await loaders()).loadEmbedder(...args);
export const loadHead: typeof Loaders.loadHead = async (...args) => (await loaders()).loadHead(...args);
