// The linear baselines that RRNN has to beat.

import type { Backend } from "@rrnn/core";
import { euclidean, meanVector, type SampleOptions, splitByGroup, unitLength } from "@rrnn/core/internal";
import { spreadOf } from "@rrnn/datasets";
import * as tf from "@tensorflow/tfjs-core";
import { evaluate, rowsOf, stackRows } from "../linear/algebra";
import { fitWhitening } from "../linear/whitening";
import { poseTraining } from "./convergence";
import type { Method, TrainingFace } from "./types";

/** The gentlest comes first, and stays when validation cannot tell. */
const SHRINKAGES = [100, 10, 1, 0.1, 0.01];

export function centrerOf(faces: TrainingFace[]): (vector: Float32Array) => Float32Array {
  const mean = meanVector(faces.map(({ vector }) => vector));
  return (vector) => vector.map((value, index) => value - mean[index]);
}

/** How much nearer turned faces lie to their own frontal ones than to others', in deviations. Rank 1 is too coarse. */
function separation(faces: TrainingFace[], vectors: Float32Array[]): number {
  const units = faces.map((face, index) => ({ ...face, vector: unitLength(vectors[index]) }));
  const frontal = units.filter(({ yaw }) => yaw === 0);
  const [own, others]: number[][] = [[], []];
  for (const probe of units.filter(({ yaw }) => yaw !== 0)) {
    for (const { person, vector } of frontal)
      (person === probe.person ? own : others).push(euclidean(probe.vector, vector));
  }
  const [near, far] = [spreadOf(own), spreadOf(others)];
  return (far.mean - near.mean) / Math.hypot(near.deviation, far.deviation);
}

/** Within-class whitening. It learns from the people that RRNN does, and RRNN's validation people pick its shrinkage. */
export function whitening(backend: Backend, options: SampleOptions): Method {
  return async (faces, directions) => {
    const { validation: fraction, seed } = poseTraining(faces, options);
    const { training, validation } = splitByGroup(faces, { fraction, seed, groupOf: ({ person }) => person });
    const centre = centrerOf(training);
    const centred = training.map(({ person, vector }) => ({ person, vector: centre(vector) }));
    const rows = stackRows([...validation.map(({ vector }) => vector), ...directions].map(centre));
    let best: { score: number; directions: Float32Array[] } | undefined;
    for (const shrinkage of SHRINKAGES) {
      const whitener = await fitWhitening(backend, centred, { shrinkage });
      const whitened = rowsOf(await evaluate(backend, { rows, whitener }, (it) => tf.matMul(it.rows, it.whitener)));
      const score = separation(validation, whitened);
      if (!best || score > best.score) best = { score, directions: whitened.slice(validation.length) };
    }
    return { directions: best?.directions ?? directions };
  };
}
