// The default base embedder: dlib's ResNet-29, which is better head-on, beside faceres, which is better in profile.

import { type Alignment, alignedView, distanceBetween, type Face, meanPoint, type View } from "@rrnn/align-rotate";
import type { Embedder } from "../embedder";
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

function faceresView({ landmarks, roll }: Face): View {
  const eyes = meanPoint(landmarks.leftEye, landmarks.rightEye);
  const mouth = meanPoint(landmarks.leftMouth, landmarks.rightMouth);
  return { centre: meanPoint(eyes, eyes, mouth), span: 3.5 * distanceBetween(eyes, mouth), roll, size: 224 };
}

export async function loadPretrainedEmbedder(source: ModelSource): Promise<Embedder> {
  const [resnet, faceres] = await Promise.all([
    loadNetwork("resnet29", { order: [0, 1, 2], mean: [122.782, 117.001, 104.298], scale: 1 / 255 }, source),
    loadNetwork("faceres", { order: [2, 1, 0], mean: [103.939, 116.779, 123.68], scale: 1 }, source),
  ]);
  return {
    id: "resnet29+faceres/0",
    dimensions: 1152,
    async embed(picture, faces) {
      const vectors: Float32Array[] = [];
      for (const face of faces) {
        const vector = new Float32Array(1152);
        vector.set((await resnet.run(picture.draw(alignedView(face.landmarks, RESNET_ALIGNMENT)))).features.data);
        vector.set((await faceres.run(picture.draw(faceresView(face)))).features.data, 128);
        vectors.push(vector);
      }
      return vectors;
    },
    async dispose() {
      await Promise.all([resnet.dispose(), faceres.dispose()]);
    },
  };
}
