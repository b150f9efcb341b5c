// For rrnn's own packages and scripts. It is no part of the API, and may change in any minor release.

export type { BCubed } from "./metrics/bcubed";
export { matchBoxes } from "./metrics/boxes";
export type { PairResult, RefitContext } from "./metrics/pairs";
export type { PoseTable } from "./metrics/ranks";
export { meanOf, type Spread } from "./metrics/spread";
export { DATASETS, type DatasetInfo } from "./readers/catalog";
export type { PhotoSet } from "./readers/layout";
export type { LondonPhoto } from "./readers/london";
export { frontalProtocol } from "./readers/multipie";
export { readPointing04 } from "./readers/pointing04";
export type { MarkedPhoto, PairFold } from "./types";
