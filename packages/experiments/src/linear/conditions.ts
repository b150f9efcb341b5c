// The part of the default head that learns what pose and handicaps do to a face's features.

import type { Backend, Weights } from "@rrnn/core";
import type { FaceFeatures } from "@rrnn/core/contracts";
import { HANDICAPS, defaultHeadSteps as steps } from "@rrnn/models/internal";
import * as tf from "@tensorflow/tfjs-core";
import { evaluate, type Matrix, scatterOf, stackRows, whitenerOf } from "./algebra";
import type { DegradedFace } from "./degraded-faces";

const RIDGE = 1;

export async function inputsOf(
  backend: Backend,
  faces: readonly FaceFeatures[],
): Promise<Record<"scaled" | "pose", Matrix>> {
  const vectors = stackRows(faces.map(({ vector }) => vector));
  return {
    scaled: await evaluate(backend, { vectors }, (it) => steps.scale(it.vectors)),
    pose: stackRows(faces.map(({ yaw }) => Float32Array.from(steps.poseOf(yaw)))),
  };
}

/** Ridge regression of `targets` on the columns of `left` and then `right`. */
async function regress(backend: Backend, left: Matrix, right: Matrix, targets: Matrix): Promise<Matrix> {
  const rows = await evaluate(backend, { left, right }, (it) => tf.concat([it.left, it.right], 1));
  const root = whitenerOf(await scatterOf(backend, rows), RIDGE);
  return evaluate(backend, { rows, root, targets }, (it) =>
    tf.matMul(it.root, tf.matMul(it.root, tf.matMul(it.rows, it.targets, true), true)),
  );
}

/** A pose that no face has gets the mean of all, and a handicap that none has is never read. */
export async function fitConditions(
  backend: Backend,
  faces: readonly (FaceFeatures & { degraded?: DegradedFace })[],
): Promise<Weights> {
  const all: (FaceFeatures & Partial<DegradedFace>)[] = [...faces, ...faces.flatMap(({ degraded }) => degraded ?? [])];
  const { scaled, pose } = await inputsOf(backend, all);
  const strengths = stackRows(
    all.map(({ handicap, strength = 0 }) => Float32Array.from(HANDICAPS, (each) => (each === handicap ? strength : 0))),
  );
  const probes = await regress(backend, scaled, pose, strengths);
  const handicaps = await evaluate(backend, { scaled, pose, probes }, (it) =>
    steps.handicaps(it.scaled, it.pose, it.probes),
  );
  const mean = await evaluate(backend, { scaled }, (it) => tf.mean(it.scaled, 0, true));
  const centred = await evaluate(backend, { scaled, mean }, (it) => tf.sub(it.scaled, it.mean));
  const means = await regress(backend, pose, handicaps, centred);
  // A face's poses add up to one, so theirs are the rows that carry the mean.
  for (let at = 0; at < pose.shape[1] * mean.data.length; at++) means.data[at] += mean.data[at % mean.data.length];
  return { probes, means };
}
