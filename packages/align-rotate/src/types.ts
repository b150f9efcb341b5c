/** Pixels in rows, RGB or RGBA, a byte a channel. A DOM `ImageData` is one. Alpha is ignored. */
export interface Image {
  width: number;
  height: number;
  data: Uint8Array | Uint8ClampedArray;
}

/** In pixels from the top left corner of the image, so the first pixel's centre is (0.5, 0.5). */
export interface Point {
  x: number;
  y: number;
}

/** A rectangle in pixels, by its top left corner. */
export interface Box extends Point {
  width: number;
  height: number;
}

/** Left and right are as the viewer sees them on an upright face. */
export interface Landmarks {
  leftEye: Point;
  rightEye: Point;
  nose: Point;
  leftMouth: Point;
  rightMouth: Point;
}

/** What a detector reports. */
export interface Detection {
  box: Box;
  /** From 0 to 1. */
  score: number;
  landmarks: Landmarks;
}

/** The views that a network can search. */
export interface Reach {
  /** The side of the square views that it takes, in pixels. */
  viewSize: number;
  /** Smaller sides that it also takes. They make small photos and second looks at a face cheaper. */
  smallViewSizes?: readonly number[];
  /** The width of the smallest face that it finds reliably, in pixels of a view. */
  smallestFace: number;
}

/** Says cheaply where small upright faces may be. It needs no landmarks, and may often be wrong. */
export interface Proposer extends Reach {
  propose(view: Image): Promise<Omit<Detection, "landmarks">[]>;
  /** For a judge: its log-odds of a face in the middle of a small view, and then its features there. */
  glance?(view: Image): Promise<Float32Array>;
}

/** Finds roughly upright faces in one view of a photo. The search over angles and scales makes the views. */
export interface Detector extends Reach {
  /** Names it in caches of features. */
  id?: string;
  /** Takes over the smallest faces of a large photo, which are most of the work. */
  proposer?: Proposer;
  /** Report doubtful faces too, down to a score of about 0.25: the search takes a closer look at each. Calls may overlap. */
  detect(view: Image): Promise<Detection[]>;
}

/** What is wrong with the picture of a face, in words that an app can show. */
export type Flaw =
  "too dark" | "washed out" | "blurred" | "pixelated" | "noisy" | "too small" | "turned away" | "covered";

export interface Grade {
  /**
   * From 0 to 1: how likely the face is to match a good photo of its owner. `detect`, and a recognizer with your own
   * embedder, judge by the pixels alone. That predicts less well, and `flaws` then often misses `pixelated`.
   */
  quality: number;
  /** The causes of a low quality, the plainest first. */
  flaws: Flaw[];
}

/**
 * A face in a photo: where it is, how it is turned, and how good it is. Its `box` is upright whatever the roll, and cut
 * to the photo. Its `score`, from 0.5 to 1, is only roughly the probability that it is a face.
 */
export interface Face extends Detection, Grade {
  /** Degrees clockwise from upright, from -180 to 180. In profile, a raised chin reads as roll too. */
  roll: number;
  /**
   * Degrees; 0 is frontal, and positive is a face that looks towards the right of the upright picture. It is a rough
   * estimate from the landmarks.
   */
  yaw: number;
}
