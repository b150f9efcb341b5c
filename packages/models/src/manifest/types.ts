// A model as plain data. A `file` is "builtin:NAME" for one that this package ships, or a path beside the manifest.

import type { Landmarks } from "@rrnn/align-rotate";
import type { Levelling, Surround } from "@rrnn/align-rotate/internal";
import type { EmbedderDescription } from "../own/conventions";

type Triple = readonly [number, number, number];

/** Degrees of yaw, over which something goes from none to all. */
export interface YawRange {
  from: number;
  to: number;
}

/** Channel `c` of a network's input is `(pixel[order[c]] - mean[c]) * scale`. */
export interface PixelConvention {
  order: Triple;
  mean: Triple;
  scale: number;
}

/** A file that rrnn fitted. It carries its own checksum, and says what kind it is. */
export interface FittedFile {
  file: string;
}

/** A network in the format of `network-file.ts`. The loader refuses any other bytes. */
export interface NetworkSpec {
  file: string;
  bytes: number;
  sha256: string;
  pixels: PixelConvention;
}

export interface SearchingSpec extends NetworkSpec {
  viewSize: number;
  smallViewSizes: readonly number[];
  smallestFace: number;
  leastScore: number;
  sameFaceOverlap: number;
}

/** A network whose outputs "scores", "offsets" and "features" are laid out as a map of FaceBoxes is. */
export interface ProposerSpec extends SearchingSpec {
  cell: number;
  /** Each cell has `across` by `across` anchors of each side. */
  anchors: readonly { side: number; across: number }[];
}

/** A detector that is laid out as BlazeFace is. */
export interface AnchorDetectorSpec extends SearchingSpec {
  id: string;
  proposer?: ProposerSpec;
  /** Pairs of outputs, whose anchors lie at the centres of cells `cell` pixels wide. */
  maps: readonly { scores: string; offsets: string; cell: number }[];
  /** It marks only the middle of the mouth. The corners are this share of the eye line to either side. */
  halfMouth: number;
  /** A view whose channels agree `within` so many levels has them multiplied by `tint`. */
  grey: { within: number; tint: Triple };
}

export interface MeshLandmarkerSpec extends NetworkSpec {
  id: string;
  viewSize: number;
  span: number;
  /** Each landmark is the mean of these vertices of the output "mesh". */
  vertices: Record<keyof Landmarks, readonly number[]>;
  /** Dividing the output "presence" by this puts it on the detector's scale. */
  temperature: number;
  /** Fitted on its output "features", and on what the other networks say. Without one, their scores are added. */
  judge?: FittedFile;
}

/** Fits the landmarks to a template. In profile the eyes close up, so the face's height gives the scale and the roll. */
export interface TemplateCrop {
  kind: "template";
  size: number;
  template: Landmarks;
  turning: YawRange;
  /** The side in distances from eyes to mouth and in boxes, the tilt in degrees, and the shift in sides. */
  profile: { features: number; boxes: number; tilt: number; shift: number };
}

/** Halfway between the detector's box and the one that the landmarks imply, as each errs in its own way. */
export interface BoxCrop {
  kind: "box";
  size: number;
  /** The implied box's side in distances from eyes to mouth, and in sides, how far down and behind its centre lies. */
  implied: { features: number; down: number; behind: number };
  /** The crop's side in sides of the box, and how far down the box its centre lies. */
  span: number;
  down: number;
}

export interface FeatureNetworkSpec extends NetworkSpec {
  /** The length of its output "features". */
  dimensions: number;
  crop: TemplateCrop | BoxCrop;
  surround: Surround;
  /** The mirrored crop's side, in sides of the plain one. */
  mirrorWidening: number;
}

/** The base vector is each network's features in turn. */
export interface JoinedEmbedderSpec {
  /** Galleries and trained files record it, so vectors that cannot be compared need different ids. */
  id: string;
  networks: readonly FeatureNetworkSpec[];
  /** Where a mirrored crop is mixed in. */
  mirror: YawRange;
  /** Brightens dark crops first. Their vectors stay comparable with those made without it, so the id stays too. */
  levelling?: Levelling;
}

export interface DetectorSpec {
  /** An ONNX file. */
  file: string;
  /** Default: yunet, which is the only one. */
  preset?: "yunet";
}

export interface EmbedderSpec extends EmbedderDescription {
  /**
   * An ONNX file or a tfjs graph model's `model.json`, which need a preset or a convention; a trained NN4; or a JSON file
   * that holds another spec.
   */
  file: string;
}

/**
 * A model as data: its networks, crops, heads and files. A `file` is relative to the manifest, or for an object, to the
 * working folder or the page. `builtin:NAME` is a file that rrnn ships. A field that is missing, unknown or out of
 * range fails with `INVALID_ARGUMENT`.
 *
 * @example
 * ```ts
 * import { writeFile } from "node:fs/promises";
 * import { createRecognizer, MODELS } from "@rrnn/node";
 *
 * const { landmarker } = MODELS["rrnn-2"];
 * await writeFile("model.json", JSON.stringify({ extends: "rrnn-2", landmarker: { ...landmarker, temperature: 3 } }));
 * const recognizer = await createRecognizer({ model: "model.json" });
 * console.log((await recognizer.detect("party.jpg")).length);
 * await recognizer.close();
 * ```
 */
export interface Manifest {
  name?: string;
  /** If it is stated, loading fails unless the embeddings are in this space. */
  space?: string;
  detector: AnchorDetectorSpec | Required<DetectorSpec>;
  landmarker: MeshLandmarkerSpec;
  embedder: JoinedEmbedderSpec | EmbedderSpec;
  /** Each sits on the one before, and the last one's calibration is the model's. */
  heads: readonly FittedFile[];
  /** Without one, a face is graded by three plain limits. */
  quality?: FittedFile;
}

/** Takes the parts that it leaves out from a built-in model. */
export interface ManifestExtension extends Partial<Manifest> {
  extends: string;
}

/** A built-in model's name or space, where a manifest's JSON file is, or a manifest. */
export type ModelChoice = string | URL | Manifest | ManifestExtension;
