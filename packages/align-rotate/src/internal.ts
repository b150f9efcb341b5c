// For rrnn's own packages and scripts. It is no part of the API, and may change in any minor release.

export type { Alignment } from "./align";
export { boxAround, centreOf, cutToFrame, overlapArea, overlapOf, scaleFace } from "./boxes";
export { type FaceFinders, logOdds, plainOdds } from "./examine";
export { type Levelling, levelExposure } from "./exposure";
export type { Look, Witnesses } from "./landmarker";
export { faceWidth, type Measures, measureFace } from "./measures";
export { checkImage } from "./picture";
export { plainGrade } from "./quality";
export { ramp } from "./ramp";
export { LEAST_FACE, SEARCH, SMALLEST_FACE } from "./search";
export { together } from "./together";
export type { Flaw, Grade, Proposer } from "./types";
export { distanceBetween, mapLandmarks, meanPoint, pointsOf, type View, viewToPhoto, wrapDegrees } from "./view";
export type { Surround } from "./warp";
