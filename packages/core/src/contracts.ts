// What packages that may not import each other agree on. This entry loads no tfjs.

export type { Calibration, EmbeddingModel, FaceFeatures, Head } from "./shared/embedding";
export { groupBy } from "./shared/group";
export { createPacer, createQueue } from "./shared/pacing";
export type { Progress, TaskOptions } from "./shared/progress";
export { createRandom, type Random } from "./shared/random";
export { euclidean, unitLength } from "./shared/vectors";
