export interface Labelled {
  person: string;
}

/** A photo, a clip or a folder of frames, and who it shows. */
export interface Sample extends Labelled {
  file: string;
}

/** A sample whose pose is known. */
export interface PosedSample extends Sample {
  /** Degrees, as the data set labels them; 0 is frontal. */
  yaw: number;
}

/** Two samples, and whether they show one person. */
export interface Pair<T = Sample> {
  left: T;
  right: T;
  same: boolean;
}

/** One fold of a pair protocol. */
export interface PairFold<T = Sample> {
  name: string;
  pairs: Pair<T>[];
}

/**
 * A data set's own pairs, in folds. Its lists may be UTF-8, or UTF-16 with a byte order mark, with any line ends,
 * quotes, blank lines and a header, and split by tabs, spaces, commas or semicolons. Any other line gives
 * `DATASET_INVALID` with its number.
 */
export interface PairProtocol<T = Sample> {
  folds: PairFold<T>[];
  /** Listed pairs that were left out because this copy of the set lacks one of their files. */
  absentPairs: number;
}

/** Samples to learn from, and samples to test on. */
export interface Split<T> {
  train: T[];
  test: T[];
}

/** The samples to enrol, and those to look up. */
export interface IdentificationProtocol<T> {
  gallery: T[];
  probes: T[];
}

/** Smaller is more alike. `undefined` means that a face was missed, which every metric counts as wrong. */
export type Distance<T> = (probe: T, other: T) => number | undefined;

/** A face that a data set marks, in pixels. */
export interface MarkedBox {
  x: number;
  y: number;
  width: number;
  height: number;
  /** Too unclear to count as missed. A box on it is not false either. */
  ignored: boolean;
}

/** A photo with all of its faces marked. */
export interface MarkedPhoto {
  file: string;
  faces: MarkedBox[];
}
