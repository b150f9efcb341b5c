export { fitDefaultHead, fitDefaultWeights, type LabelledFeatures, labelledFeatures } from "./default-head";
export { type DegradedExtractions, type DegradedFace, extractionsOf } from "./degraded-faces";
export { fitWhitening, type WhiteningOptions } from "./whitening";
