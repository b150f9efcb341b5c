// Trains a pose model for a recognizer, checks it on people who were held out, and calibrates it on them.

import { type Backend, loadRrnn, type RrnnModel, trainPoseRrnn } from "@rrnn/core";
import type { EmbeddingModel } from "@rrnn/core/contracts";
import { RrnnError } from "@rrnn/core/errors";
import { checkOptions, is, type SampleOptions, type TrainedRrnn } from "@rrnn/core/internal";
import { groupByPerson } from "@rrnn/datasets";
import { asHeadOf, redirect } from "@rrnn/models/internal";
import type { FileFailure } from "@rrnn/node/internal";
import type { Engine } from "@rrnn/recognizer";
import {
  applyHead,
  CACHED_TASK,
  EXTRACT_OPTIONS,
  type Extractions,
  type ExtractOptions,
  extractFeatures,
  failuresOf,
} from "../common/features";
import { checkPeople } from "../training/embedding";
import { type Comparison, calibrateOn, compare, setAside } from "../training/held-out";
import { poseTraining } from "./convergence";
import { type PosePhoto, trainingFaces } from "./methods";
import { carryCalibration } from "./thresholds";

export interface PoseHeadOptions extends ExtractOptions {
  /** The share of people kept out of training, to compare and to calibrate on. Default: 0.2, and at least 10 people. */
  heldOut?: number;
  /** RRNN's options. By default a fifth of the training people validate, and it trains until their loss stops falling. */
  training?: SampleOptions;
}

export const POSE_HEAD_OPTIONS: is.Options<Omit<PoseHeadOptions, "select">> = {
  heldOut: is.shareOrNone,
  training: is.anything,
  ...CACHED_TASK,
};

export interface TrainedPoseHead extends Pick<TrainedRrnn, "history" | "bestEpoch"> {
  /** For `encodeRrnn`. Its file is a recognizer's `head`. */
  model: RrnnModel;
  trainedOn: { people: number; faces: number; yaws: number[] };
  heldOut: Comparison;
  failures: FileFailure[];
}

/** `engine` must have the embedder's own head, since the result sits on top of that. Unlabelled yaws are estimated. */
export async function trainPoseHead(
  engine: Engine<string>,
  backend: Backend,
  photos: readonly PosePhoto[],
  options: PoseHeadOptions = {},
): Promise<TrainedPoseHead> {
  checkOptions("trainPoseHead", options, { ...POSE_HEAD_OPTIONS, ...EXTRACT_OPTIONS });
  const { heldOut: _heldOut, training: _training, ...extraction } = options;
  checkPeople(photos, "photos");
  const files = photos.map(({ file }) => file);
  return fitPoseHead(engine.model, backend, photos, await extractFeatures(engine, files, extraction), options);
}

/** The same, from features that are at hand. */
export async function fitPoseHead(
  base: EmbeddingModel,
  backend: Backend,
  photos: readonly PosePhoto[],
  features: Extractions,
  { heldOut = 0.2, training, signal, onProgress }: PoseHeadOptions,
): Promise<TrainedPoseHead> {
  const before = await applyHead(base.head, features);
  const usable = photos.filter(({ file }) => before.has(file));
  checkPeople(usable, "usable faces");

  const { train, test } = setAside(usable, heldOut, training?.seed ?? 0);
  // A person's only photo would be its own target, and teach nothing.
  const people = [...groupByPerson(trainingFaces(train, before, features)).values()].filter(
    (own) => own.length > 1 && own.some(({ yaw }) => yaw === 0),
  );
  const faces = people.flat();
  const yaws = [...new Set(faces.map(({ yaw }) => yaw))].sort((a, b) => a - b);
  if (yaws.length < 2) {
    const message =
      "A pose model needs people with both a frontal photo and a turned one, and those left to train on have none. For frontal photos alone, see `rrnn train embedding`.";
    throw new RrnnError("DATASET_INVALID", message);
  }
  const settings = poseTraining(faces, { signal, onProgress, ...training });
  const { model, history, bestEpoch } = await trainPoseRrnn(backend, faces, settings);

  const rrnn = loadRrnn(backend, model);
  const embed = (vectors: Float32Array[]): Promise<Float32Array[]> =>
    redirect(vectors, (directions) => rrnn.features(directions, { signal }));
  const tested = test.map(({ file, person }) => ({ person, vector: before.get(file) as Float32Array }));
  try {
    const embeddings = await embed(tested.map(({ vector }) => vector));
    const after = new Map(test.map(({ file }, index) => [file, embeddings[index]]));
    const own = base.calibration;
    return {
      model: asHeadOf(base, model, own ? await carryCalibration(own, tested, embed) : calibrateOn(test, after)),
      history,
      bestEpoch,
      trainedOn: { people: people.length, faces: faces.length, yaws },
      heldOut: compare(test, before, after),
      failures: failuresOf(features),
    };
  } finally {
    await rrnn.dispose();
  }
}
