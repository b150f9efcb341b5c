// Trains a pose model for a recognizer, checks it on people who were held out, and calibrates it on them.

import {
  type Backend,
  checkNumber,
  type RrnnModel,
  type SampleOptions,
  type TrainedRrnn,
  trainPoseRrnn,
} from "@rrnn/core";
import type { Calibration } from "@rrnn/core/contracts";
import { checkOptionNames, RrnnError } from "@rrnn/core/errors";
import { groupByPerson } from "@rrnn/datasets";
import { thresholdFor } from "@rrnn/filter-match";
import { asHeadOf, rrnnHead } from "@rrnn/models";
import type { Engine } from "@rrnn/recognizer";
import { applyHead, type ExtractOptions, extractFeatures, type FileFailure, failuresOf } from "../common/features";
import { checkPeople } from "../training/embedding";
import { type Comparison, calibrateOn, compare, holdOut } from "../training/held-out";
import { POSE_TRAINING, type PosePhoto, trainingFaces } from "./methods";

export interface PoseHeadOptions extends ExtractOptions {
  /** The share of people kept out of training, to compare and to calibrate on. Default: 0.2, and at least 10 people. */
  heldOut?: number;
  /** RRNN's options, over `POSE_TRAINING`. */
  training?: SampleOptions;
}

export interface TrainedPoseHead extends Pick<TrainedRrnn, "history"> {
  /** For `encodeRrnn`. Its file is a recognizer's `head`. */
  model: RrnnModel;
  trainedOn: { people: number; faces: number; yaws: number[] };
  heldOut: Comparison;
  failures: FileFailure[];
}

/** A rate of false matches that even ten people have enough pairs to measure. */
const MEASURABLE_RATE = 0.02;

/**
 * A few held-out people say little about the rarest look-alikes. So no threshold may be looser than the embedder's own,
 * which came from many more, once that is stretched by how much the RRNN moved these people apart.
 */
function cautious(after: Calibration, before: Calibration, own: Calibration | undefined): Calibration {
  if (!own) return after;
  const stretch = thresholdFor(after, MEASURABLE_RATE) / thresholdFor(before, MEASURABLE_RATE);
  const limit = (rate: number): number => (rate < 1 ? stretch * thresholdFor(own, rate) : Infinity);
  return {
    impostors: after.impostors.map(({ rate, distance }) => ({ distance: Math.min(distance, limit(rate)), rate })),
  };
}

/** `engine` must have the embedder's own head, since the result sits on top of that. Unlabelled yaws are estimated. */
export async function trainPoseHead(
  engine: Engine<string>,
  backend: Backend,
  photos: readonly PosePhoto[],
  options: PoseHeadOptions = {},
): Promise<TrainedPoseHead> {
  checkOptionNames("trainPoseHead", options, ["heldOut", "training", "select", "cache", "signal", "onProgress"]);
  const { heldOut = 0.2, training, ...extraction } = options;
  const { signal, onProgress } = options;
  checkNumber("heldOut", heldOut, "a number from 0 to below 1");
  checkPeople(photos, "photos");

  const base = engine.model;
  const features = await extractFeatures(
    engine,
    photos.map(({ file }) => file),
    extraction,
  );
  const before = await applyHead(base.head, features);
  const usable = photos.filter(({ file }) => before.has(file));
  checkPeople(usable, "usable faces");

  const { train, test } = holdOut(usable, heldOut, training?.seed ?? 0);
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
  const { model, history } = await trainPoseRrnn(backend, faces, { ...POSE_TRAINING, signal, onProgress, ...training });

  const tested = new Set(test.map(({ file }) => file));
  const { head, dispose } = rrnnHead(asHeadOf(base, model), backend, base);
  const after = await applyHead(head, new Map([...features].filter(([file]) => tested.has(file)))).finally(dispose);
  const calibration = cautious(calibrateOn(test, after), calibrateOn(test, before), base.calibration);
  return {
    model: asHeadOf(base, model, calibration),
    history,
    trainedOn: { people: people.length, faces: faces.length, yaws },
    heldOut: compare(test, before, after),
    failures: failuresOf(features),
  };
}
