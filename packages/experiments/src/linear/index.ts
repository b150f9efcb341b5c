export { fitDefaultHead, fitDefaultWeights, type LabelledFeatures, labelledFeatures } from "./default-head";
export { fitWhitening, type WhiteningOptions } from "./whitening";
