// MediaPipe's full-range BlazeFace.

import { boxAround, type Detection, type Detector, overlapOf, type Point } from "@rrnn/align-rotate";
import type { TensorData } from "@rrnn/core";
import { loadNetwork, type ModelSource } from "./weights";

const LEAST_SCORE = 0.3;
/** Anchors lie this many pixels apart. The network packs each 2x2 block of them into one cell. */
const STRIDE = 4;
/** Centre, size, then right eye, left eye, nose, mouth and both ears, all in pixels from the anchor. */
const VALUES = 16;
const SAME_FACE_OVERLAP = 0.3;
/** It marks only the middle of the mouth. The corners are this share of the eye line to either side. */
const HALF_MOUTH = 0.4;

interface Anchor {
  score: number;
  values: number[];
}

function firingAnchors(scores: TensorData, offsets: TensorData): Anchor[] {
  const cellsAcross = scores.shape[2];
  const least = Math.log(LEAST_SCORE / (1 - LEAST_SCORE));
  const anchors: Anchor[] = [];
  for (let index = 0; index < scores.data.length; index++) {
    if (scores.data[index] < least) continue;
    const cell = index >> 2;
    const x = (2 * (cell % cellsAcross) + (index & 1) + 0.5) * STRIDE;
    const y = (2 * Math.floor(cell / cellsAcross) + ((index >> 1) & 1) + 0.5) * STRIDE;
    const values = Array.from(offsets.data.subarray(index * VALUES, (index + 1) * VALUES), (offset, at) =>
      at === 2 || at === 3 ? offset : offset + (at % 2 ? y : x),
    );
    anchors.push({ score: 1 / (1 + Math.exp(-scores.data[index])), values });
  }
  return anchors.sort((a, b) => b.score - a.score);
}

function toDetection({ score, values }: Anchor): Detection {
  const point = (index: number): Point => ({ x: values[2 * index], y: values[2 * index + 1] });
  const [leftEye, rightEye, nose, mouth] = [point(2), point(3), point(4), point(5)];
  const corner = (side: number): Point => ({
    x: mouth.x + side * HALF_MOUTH * (rightEye.x - leftEye.x),
    y: mouth.y + side * HALF_MOUTH * (rightEye.y - leftEye.y),
  });
  const landmarks = { leftEye, rightEye, nose, leftMouth: corner(-1), rightMouth: corner(1) };
  return { box: boxAround(point(0), values[2], values[3]), score, landmarks };
}

/** Averages the anchors that saw one face, which is steadier than keeping the best. */
function blend(anchors: readonly Anchor[]): Detection[] {
  const groups: { first: Detection; members: Anchor[] }[] = [];
  for (const anchor of anchors) {
    const detection = toDetection(anchor);
    const group = groups.find(({ first }) => overlapOf(first.box, detection.box) > SAME_FACE_OVERLAP);
    if (group) group.members.push(anchor);
    else groups.push({ first: detection, members: [anchor] });
  }
  return groups.map(({ first, members }) => {
    // A weight that starts from zero keeps the result from jumping when an anchor crosses the threshold.
    const weights = members.map(({ score }) => score - LEAST_SCORE + 1e-6);
    const total = weights.reduce((sum, weight) => sum + weight);
    const values = members[0].values.map((_, at) =>
      members.reduce((sum, member, index) => sum + (member.values[at] * weights[index]) / total, 0),
    );
    return toDetection({ score: first.score, values });
  });
}

export async function loadPretrainedDetector(source: ModelSource): Promise<Detector & { dispose(): Promise<void> }> {
  const pixels = { order: [0, 1, 2], mean: [127.5, 127.5, 127.5], scale: 1 / 127.5 } as const;
  const network = await loadNetwork("blazeface", pixels, source);
  return {
    id: "blazeface-full-range",
    viewSize: 384,
    smallViewSizes: [64, 128, 192, 256],
    smallestFace: 12,
    async detect(view) {
      const { scores, offsets } = await network.run(view);
      return blend(firingAnchors(scores, offsets));
    },
    dispose: network.dispose,
  };
}
