// MediaPipe's two BlazeFace networks. The full-range one finds small faces in few pixels; the other is surer of
// large faces and of profiles.

import { boxAround, type Detection, type Detector, overlapOf, type Point } from "@rrnn/align-rotate";
import type { TensorData } from "@rrnn/core";
import { loadNetwork, type ModelSource } from "./weights";

const PIXELS = { order: [0, 1, 2], mean: [127.5, 127.5, 127.5], scale: 1 / 127.5 } as const;
const LEAST_SCORE = 0.3;
/** Centre, size, both eyes, nose, mouth and both ears, all in pixels from the anchor. */
const VALUES = 16;
const SAME_FACE_OVERLAP = 0.3;
/** It marks only the middle of the mouth. The corners are this share of the eye line to either side. */
const HALF_MOUTH = 0.4;

/** One output map: the side of its cells in pixels, and where in a cell each of its anchors lies. */
interface Grid {
  cell: number;
  anchors: readonly (readonly [number, number])[];
}

const centred = (cell: number, count: number): Grid => ({ cell, anchors: Array(count).fill([0.5, 0.5]) });
const QUARTERS = [0.25, 0.75].flatMap((y) => [0.25, 0.75].map((x) => [x, y] as const));

interface Anchor {
  score: number;
  values: number[];
}

function firingAnchors(scores: TensorData, offsets: TensorData, { cell, anchors }: Grid): Anchor[] {
  const cellsAcross = scores.shape[2];
  const least = Math.log(LEAST_SCORE / (1 - LEAST_SCORE));
  const firing: Anchor[] = [];
  for (let index = 0; index < scores.data.length; index++) {
    if (scores.data[index] < least) continue;
    const place = Math.floor(index / anchors.length);
    const [across, down] = anchors[index % anchors.length];
    const origin = [((place % cellsAcross) + across) * cell, (Math.floor(place / cellsAcross) + down) * cell];
    const values = Array.from(offsets.data.subarray(index * VALUES, (index + 1) * VALUES), (offset, at) =>
      at === 2 || at === 3 ? offset : offset + origin[at % 2],
    );
    firing.push({ score: 1 / (1 + Math.exp(-scores.data[index])), values });
  }
  return firing;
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
  for (const anchor of [...anchors].sort((a, b) => b.score - a.score)) {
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
  const [far, near] = await Promise.all([
    loadNetwork("blazefaceFar", PIXELS, source),
    loadNetwork("blazefaceNear", PIXELS, source),
  ]);
  return {
    id: "blazeface",
    viewSize: 384,
    smallViewSizes: [128, 192, 256],
    smallestFace: 12,
    async detect(view) {
      const { scores, offsets } = await far.run(view);
      return blend(firingAnchors(scores, offsets, { cell: 8, anchors: QUARTERS }));
    },
    closeRange: {
      viewSize: 128,
      smallViewSizes: [96],
      smallestFace: 20,
      async detect(view) {
        const { fineScores, fineOffsets, coarseScores, coarseOffsets } = await near.run(view);
        return blend([
          ...firingAnchors(fineScores, fineOffsets, centred(16, 2)),
          ...firingAnchors(coarseScores, coarseOffsets, centred(32, 6)),
        ]);
      },
    },
    async dispose() {
      await Promise.all([far.dispose(), near.dispose()]);
    },
  };
}
