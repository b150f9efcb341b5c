export { compareDimensions, type DimensionsOptions, type DimensionsRow } from "./dimensions";
export { type EmbeddingOptions, type TrainedEmbedding, trainEmbedding } from "./embedding";
export { exportNn4File } from "./export";
export type { Comparison, Verification } from "./held-out";
export { type ModelKind, prepareModelPath, writeModelFile } from "./model-output";
export { type Nn4Recipe, type Nn4RecipeOptions, readStartingNn4, trainNn4OnPhotos, verifyWithNn4 } from "./nn4";
