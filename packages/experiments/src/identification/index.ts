export { type ClusteringResult, evaluateClustering } from "./clustering";
export { calibrateDefaultHead, defaultLearner } from "./default-fit";
export { evaluateFilterPairs, evaluateKnowledgeBase, type KnowledgeBaseResult, type RuleResult } from "./filter";
export { type HeldOut, holdOut, type Learner } from "./held-out";
export { evaluateStrangers, type StrangerOptions, type StrangerResult } from "./strangers";
