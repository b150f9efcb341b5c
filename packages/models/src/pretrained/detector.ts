// MediaPipe's BlazeFace. It was trained on 256 px views, but is convolutional throughout, so it takes any size.

import { boxAround, type Detection, type Detector, type Image, overlapOf, type Point } from "@rrnn/align-rotate";
import type { TensorData } from "@rrnn/core";
import { loadNetwork, type ModelSource } from "./weights";

const PIXELS = { order: [0, 1, 2], mean: [127.5, 127.5, 127.5], scale: 1 / 127.5 } as const;
const LEAST_SCORE = 0.25;
/** Centre, size, both eyes, nose, mouth and both ears, all in pixels from the anchor. */
const VALUES = 16;
const SAME_FACE_OVERLAP = 0.3;
/** It marks only the middle of the mouth. The corners are this share of the eye line to either side. */
const HALF_MOUTH = 0.4;

/** It leans on colour, and misses hard faces in black and white unless they are warmed like this. */
const SEPIA = [1.12, 0.92, 0.82];
const GREY_WITHIN = 16;

interface Anchor {
  score: number;
  values: number[];
}

/** Reads one output map, whose anchors lie at the centres of cells `cell` pixels wide. */
function firingAnchors(scores: TensorData, offsets: TensorData, cell: number): Anchor[] {
  const [, , cellsAcross, anchorsEach] = scores.shape;
  const least = Math.log(LEAST_SCORE / (1 - LEAST_SCORE));
  const firing: Anchor[] = [];
  for (let index = 0; index < scores.data.length; index++) {
    if (scores.data[index] < least) continue;
    const place = Math.floor(index / anchorsEach);
    const origin = [((place % cellsAcross) + 0.5) * cell, (Math.floor(place / cellsAcross) + 0.5) * cell];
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

function isGrey({ data }: Image): boolean {
  for (let at = 0; at < data.length; at += 3 * 7) {
    if (Math.abs(data[at] - data[at + 1]) + Math.abs(data[at + 2] - data[at + 1]) > GREY_WITHIN) return false;
  }
  return true;
}

function tinted(view: Image): Image {
  const data = new Uint8ClampedArray(view.data.length);
  for (let at = 0; at < data.length; at++) data[at] = view.data[at] * SEPIA[at % 3];
  return { ...view, data };
}

export async function loadPretrainedDetector(source: ModelSource): Promise<Detector & { dispose(): Promise<void> }> {
  const network = await loadNetwork("blazeface", PIXELS, source);
  return {
    id: "blazeface",
    viewSize: 384,
    smallViewSizes: [96, 128, 192, 256, 320, 352],
    smallestFace: 11,
    async detect(view) {
      const { fineScores, fineOffsets, coarseScores, coarseOffsets } = await network.run(
        isGrey(view) ? tinted(view) : view,
      );
      return blend([...firingAnchors(fineScores, fineOffsets, 16), ...firingAnchors(coarseScores, coarseOffsets, 32)]);
    },
    dispose: network.dispose,
  };
}
