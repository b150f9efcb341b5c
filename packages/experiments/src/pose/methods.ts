// RRNN and the plain methods that it has to beat, each learned from the same faces.

import { type Backend, loadRrnn, trainPoseRrnn } from "@rrnn/core";
import { RrnnError } from "@rrnn/core/errors";
import { poseSteps, type SampleOptions, unitLength } from "@rrnn/core/internal";
import type { PhotoSet } from "@rrnn/datasets/internal";
import { redirect } from "@rrnn/models/internal";
import type { Extractions } from "../common/features";
import { poseTraining } from "./convergence";
import { centrerOf, whitening } from "./linear";
import type { Vectors } from "./spaces";
import type { Method, Training, TrainingFace } from "./types";

export type PosePhoto = PhotoSet["photos"][number];

export const METHOD = {
  raw: "raw",
  centred: "centred",
  whitened: "whitened",
  rrnn: "RRNN",
  alpha: "RRNN, alpha",
  oneJump: "RRNN, one jump",
} as const;

/** Estimated yaws are rounded to multiples of this. */
const POSE_DEGREES = 30;

/** The set's own label, or else the estimate. CFP does not say which way a profile faces, and no target depends on it. */
function yawOf({ yaw, view }: PosePhoto, estimate = 0): number {
  if (view) return view === "frontal" ? 0 : 90;
  return yaw ?? Math.max(-90, Math.min(90, Math.round(estimate / POSE_DEGREES) * POSE_DEGREES));
}

/** The photos that have a vector, at length one and with their pose. */
export function trainingFaces(photos: readonly PosePhoto[], vectors: Vectors, features: Extractions): TrainingFace[] {
  return photos.flatMap((photo) => {
    const vector = vectors.get(photo.file);
    const yaw = yawOf(photo, features.get(photo.file)?.features?.yaw);
    return vector ? { person: photo.person, yaw, vector: unitLength(vector) } : [];
  });
}

export async function applyMethod(
  method: Method,
  faces: TrainingFace[],
  vectors: Vectors,
): Promise<{ vectors: Vectors; training?: Training }> {
  if (faces.length === 0) throw new RrnnError("DATASET_INVALID", "No face was found in the photos to train on.");
  let training: Training | undefined;
  const changed = await redirect([...vectors.values()], async (directions) => {
    const result = await method(faces, directions);
    training = result.training;
    return result.directions;
  });
  return { vectors: new Map([...vectors.keys()].map((file, index) => [file, changed[index]])), training };
}

function rrnnMethod(backend: Backend, options: SampleOptions): Method {
  return async (faces, directions) => {
    const { model, bestEpoch, stoppedEarly } = await trainPoseRrnn(backend, faces, poseTraining(faces, options));
    const rrnn = loadRrnn(backend, model);
    return {
      directions: await rrnn.features(directions, { signal: options.signal }).finally(() => rrnn.dispose()),
      training: { epochs: bestEpoch, converged: stoppedEarly },
    };
  };
}

/** The same network for as many steps. All turned faces count as one pose, so each step aims straight at frontal. */
function oneJumpMethod(backend: Backend, options: SampleOptions): Method {
  return (faces, directions) => {
    const { steps = poseSteps(faces.map(({ yaw }) => yaw)) } = options;
    const turnedOrNot = faces.map((face) => ({ ...face, yaw: face.yaw === 0 ? 0 : 90 }));
    return rrnnMethod(backend, { ...options, steps })(turnedOrNot, directions);
  };
}

/** By name. The first is the features as they are. Each of `alphas` adds an RRNN with that weight of f2. */
export function poseMethods(
  backend: Backend,
  options: SampleOptions,
  { alphas, oneJump }: { alphas: readonly number[]; oneJump: boolean },
): Map<string, Method> {
  const methods = new Map<string, Method>([
    [METHOD.raw, async (_, directions) => ({ directions })],
    [METHOD.centred, async (faces, directions) => ({ directions: directions.map(centrerOf(faces)) })],
    [METHOD.whitened, whitening(backend, options)],
    [METHOD.rrnn, rrnnMethod(backend, options)],
  ]);
  for (const alpha of alphas) methods.set(`${METHOD.alpha} ${alpha}`, rrnnMethod(backend, { ...options, alpha }));
  if (oneJump) methods.set(METHOD.oneJump, oneJumpMethod(backend, options));
  return methods;
}
