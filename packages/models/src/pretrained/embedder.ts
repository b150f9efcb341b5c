// The default base embedder: dlib's ResNet-29, which is better head-on, beside faceres, which is better in profile.

import {
  type Alignment,
  alignedView,
  centreOf,
  distanceBetween,
  type Face,
  meanPoint,
  type Picture,
  ramp,
  type View,
  viewToPhoto,
} from "@rrnn/align-rotate";
import type { Embedder } from "../embedder";
import { BASE } from "./base";
import { loadDefaultHead } from "./head";
import type { Network } from "./network";
import { loadNetwork, type ModelSource } from "./weights";

const withMargin = (x: number, y: number): { x: number; y: number } => ({ x: (x + 0.25) / 1.5, y: (y + 0.25) / 1.5 });

const RESNET_ALIGNMENT: Alignment = {
  size: 150,
  template: {
    leftEye: withMargin(0.226, 0.217),
    rightEye: withMargin(0.755, 0.217),
    nose: withMargin(0.49, 0.516),
    leftMouth: withMargin(0.254, 0.78),
    rightMouth: withMargin(0.726, 0.78),
  },
};

/** Trained at 224 px, but convolutional throughout: this size costs a quarter less and was as accurate. */
const FACERES_SIZE = 192;
/** Over these degrees of yaw a mirrored crop is mixed in, as profiles are placed less surely. */
const MIRROR = { from: 35, to: 50 };

/** Halfway between the detector's box and the one that the landmarks imply, as each errs in its own way. */
function faceresView({ box, landmarks, roll, yaw }: Face): View {
  const eyes = meanPoint(landmarks.leftEye, landmarks.rightEye);
  const mouth = meanPoint(landmarks.leftMouth, landmarks.rightMouth);
  const span = 2.35 * distanceBetween(eyes, mouth);
  // The middle of a turned head lies behind its features.
  const behind = { x: 0.5 - 0.2 * Math.sin((yaw * Math.PI) / 180), y: 0.55 };
  const implied = viewToPhoto({ centre: meanPoint(eyes, eyes, mouth), span, roll, size: 1 }, behind);
  const face = { centre: meanPoint(implied, centreOf(box)), span: (2 * span + box.width + box.height) / 4, roll };
  const centre = viewToPhoto({ ...face, size: 1 }, { x: 0.5, y: 0.45 });
  return { centre, span: 1.1 * face.span, roll, size: FACERES_SIZE };
}

export async function loadPretrainedEmbedder(source: ModelSource): Promise<Embedder> {
  const [{ head, calibration }, resnet, faceres] = await Promise.all([
    loadDefaultHead(source),
    loadNetwork("resnet29", { order: [0, 1, 2], mean: [122.782, 117.001, 104.298], scale: 1 / 255 }, source),
    loadNetwork("faceres", { order: [2, 1, 0], mean: [103.939, 116.779, 123.68], scale: 1 }, source),
  ]);
  const embedFace = async (picture: Picture, face: Face): Promise<Float32Array> => {
    const featuresOf = async (network: Network, view: View): Promise<Float32Array> =>
      (await network.run(picture.draw(view, "edge"))).features.data;
    const vector = new Float32Array(BASE.dimensions);
    vector.set(await featuresOf(resnet, alignedView(face.landmarks, RESNET_ALIGNMENT)));
    const view = faceresView(face);
    const features = await featuresOf(faceres, view);
    const share = 0.5 * ramp(Math.abs(face.yaw), MIRROR.from, MIRROR.to);
    if (share > 0) {
      const mirrored = await featuresOf(faceres, { ...view, span: 1.08 * view.span, mirrored: true });
      for (let at = 0; at < features.length; at++) features[at] += share * (mirrored[at] - features[at]);
    }
    vector.set(features, BASE.resnet);
    return vector;
  };
  return {
    id: BASE.id,
    dimensions: BASE.dimensions,
    head,
    calibration,
    async embed(picture, faces) {
      const vectors: Float32Array[] = [];
      for (const face of faces) vectors.push(await embedFace(picture, face));
      return vectors;
    },
    async dispose() {
      await Promise.all([head.dispose(), resnet.dispose(), faceres.dispose()]);
    },
  };
}
