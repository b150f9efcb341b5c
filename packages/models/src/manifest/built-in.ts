// The models that ship in this package.

import { BASE } from "../pretrained/base";
import { WEIGHT_HASHES } from "../pretrained/hashes";
import { ARCFACE_CROP } from "./arcface";
import type { AnchorDetectorSpec, FeatureNetworkSpec, Manifest, MeshLandmarkerSpec, ProposerSpec } from "./types";

/** Its sizes are half those of the published network, as its first filter is rewritten for half the pixels. */
const FACEBOXES: ProposerSpec = {
  file: "builtin:faceboxes",
  ...WEIGHT_HASHES.faceboxes,
  pixels: { order: [0, 1, 2], mean: [127.5, 127.5, 127.5], scale: 1 / 127.5 },
  viewSize: 416,
  smallViewSizes: [192, 256, 288, 320],
  smallestFace: 14,
  cell: 16,
  anchors: [
    { side: 16, across: 4 },
    { side: 32, across: 2 },
    { side: 64, across: 1 },
  ],
  leastScore: 0.27,
  sameFaceOverlap: 0.3,
};

/** Trained on 256 px views, but convolutional throughout, so it takes any size. */
const BLAZEFACE: AnchorDetectorSpec = {
  id: "blazeface",
  proposer: FACEBOXES,
  file: "builtin:blazeface",
  ...WEIGHT_HASHES.blazeface,
  pixels: { order: [0, 1, 2], mean: [127.5, 127.5, 127.5], scale: 1 / 127.5 },
  viewSize: 384,
  smallViewSizes: [96, 128, 192, 256, 320, 352],
  smallestFace: 11,
  maps: [
    { scores: "fineScores", offsets: "fineOffsets", cell: 16 },
    { scores: "coarseScores", offsets: "coarseOffsets", cell: 32 },
  ],
  leastScore: 0.25,
  sameFaceOverlap: 0.3,
  halfMouth: 0.4,
  // It leans on colour, and misses hard faces in black and white unless they are warmed like this.
  grey: { within: 16, tint: [1.12, 0.92, 0.82] },
};

const FACE_MESH: MeshLandmarkerSpec = {
  id: "facemesh",
  file: "builtin:facemesh",
  ...WEIGHT_HASHES.facemesh,
  pixels: { order: [0, 1, 2], mean: [0, 0, 0], scale: 1 / 255 },
  viewSize: 192,
  span: 1.5,
  vertices: { leftEye: [33, 133], rightEye: [362, 263], nose: [1], leftMouth: [61], rightMouth: [291] },
  // It is far surer than it has reason to be.
  temperature: 4,
  judge: { file: "builtin:judge" },
};

/** The better of the two head-on. */
const MOBILEFACENET: FeatureNetworkSpec = {
  file: "builtin:mobilefacenet",
  ...WEIGHT_HASHES.mobilefacenet,
  pixels: { order: [0, 1, 2], mean: [127.5, 127.5, 127.5], scale: 1 / 128 },
  dimensions: BASE.mobilefacenet,
  crop: {
    kind: "template",
    ...ARCFACE_CROP,
    turning: { from: 20, to: 60 },
    profile: { features: 2.02, boxes: 0.37, tilt: 7, shift: 0.018 },
  },
  surround: "black",
  mirrorWidening: 1,
};

/** The better in profile. It was trained at 224 px; 192 costs a quarter less and was as accurate. */
const FACERES: FeatureNetworkSpec = {
  file: "builtin:faceres",
  ...WEIGHT_HASHES.faceres,
  pixels: { order: [2, 1, 0], mean: [103.939, 116.779, 123.68], scale: 1 },
  dimensions: BASE.faceres,
  crop: { kind: "box", size: 192, implied: { features: 2.35, down: 0.55, behind: 0.2 }, span: 1.1, down: 0.45 },
  surround: "edge",
  mirrorWidening: 1.08,
};

/** Released, so nothing that shapes its embeddings may change: users keep them. */
export const RRNN_1 = {
  name: "rrnn-1",
  space: `${BASE.id}/default-125cdea2006a8538`,
  detector: BLAZEFACE,
  landmarker: FACE_MESH,
  // Profiles are placed less surely, which a second crop makes up for.
  embedder: { id: BASE.id, networks: [MOBILEFACENET, FACERES], mirror: { from: 35, to: 50 } },
  heads: [{ file: "builtin:defaultHead" }],
  quality: { file: "builtin:quality" },
} satisfies Manifest;

export const DEFAULT_MODEL = {
  name: "rrnn-2",
  detector: { ...BLAZEFACE, proposer: { ...FACEBOXES, file: "builtin:faceboxes8", ...WEIGHT_HASHES.faceboxes8 } },
  landmarker: FACE_MESH,
  embedder: {
    ...RRNN_1.embedder,
    networks: [
      { ...MOBILEFACENET, file: "builtin:mobilefacenet8", ...WEIGHT_HASHES.mobilefacenet8 },
      { ...FACERES, file: "builtin:faceres8", ...WEIGHT_HASHES.faceres8 },
    ],
    levelling: { highlights: 110, mostGain: 16, smoothing: 0.01 },
  },
  heads: [...RRNN_1.heads, { file: "builtin:correction" }],
  quality: RRNN_1.quality,
} satisfies Manifest;

/** The built-in models, by name. */
export const MODELS: Readonly<Record<"rrnn-1" | "rrnn-2", Manifest>> = { "rrnn-1": RRNN_1, "rrnn-2": DEFAULT_MODEL };
