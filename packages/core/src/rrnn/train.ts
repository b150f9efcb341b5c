// Training an RRNN on any sequences, on stills across poses, or on videos.

import type { Backend } from "../backend/contract";
import { RrnnError } from "../errors";
import { checkOptions } from "../options/check";
import * as is from "../options/schemas";
import { TRAINING_OPTIONS } from "../training/settings";
import { splitByGroup, type TrainingSplit } from "../training/split";
import { train } from "../training/train";
import type { TrainingOptions, TrainingResult } from "../training/types";
import { MAX_STEPS, type RrnnModel, type RrnnSettings, weightShapes } from "./model";
import { clipSequences, type PoseSample, poseSequences, poseSteps, type Sequence, type VideoSample } from "./sequences";
import { dataIdentity, distinctVectors, sequenceBatches, startingWeights, trainableRrnn } from "./trainable";
import { checkVector } from "./vectors";

export interface RrnnOptions extends TrainingOptions {
  /** Default: the length of a feature vector. A model may have up to 2^29 weights. */
  hidden?: number;
  /** The weight of the sequence term f2. */
  alpha?: number;
  /** The weight of the classifier's term f3. Above 0, the model gets a classifier. */
  beta?: number;
  /** Default: 128. */
  batchSize?: number;
  /** The id of the embedder that made the features. It is saved, and checked when the model is used with one. */
  embedder?: string;
}

export interface SampleOptions extends RrnnOptions {
  /**
   * Stills: how often one is fed; by default, the longest walk to frontal and one more. Video: the clip length, 10. At
   * most 1,000.
   */
  steps?: number;
  /** The share to hold out: of people, or with a classifier, of each person's photos or sources. Default: 0. */
  validation?: number;
}

export interface TrainedRrnn extends Omit<TrainingResult, "weights"> {
  model: RrnnModel;
}

/** The paper's two set-ups, to spread into the options. It names no optimizer. */
export const PAPER_PRESETS = {
  pose: { hidden: 5000, alpha: 0.1, beta: 0 },
  video: { hidden: 5000, alpha: 0, beta: 1, steps: 10 },
} as const satisfies Record<string, SampleOptions>;

const OPTIONS = {
  ...TRAINING_OPTIONS,
  hidden: is.count,
  alpha: is.notNegative,
  beta: is.notNegative,
  batchSize: is.count,
  embedder: is.text,
};
const SAMPLE_OPTIONS = { ...OPTIONS, steps: is.count, validation: is.shareOrNone };
/** 2 GB of weights, before any gradient or optimizer slot. The paper's size is a tenth of it. */
const MAX_WEIGHTS = 2 ** 29;

function checkSteps(steps: number): number {
  if (steps <= MAX_STEPS) return steps;
  const message = `Sequences of ${steps} steps are over the limit of ${MAX_STEPS}. Cut clips shorter, or round yaws to fewer poses.`;
  throw new RrnnError("LIMIT_EXCEEDED", message);
}

function describe(
  { training, validation }: TrainingSplit<Sequence>,
  options: RrnnOptions,
  steps?: number,
): RrnnSettings {
  if (training.length === 0) throw new RrnnError("INVALID_ARGUMENT", "There are no sequences to train on.");
  const beta = options.beta ?? 0;
  const classes = new Set(beta > 0 ? training.flatMap(({ label }) => label ?? []) : []);
  const all = [...training, ...validation];
  all.forEach(({ inputs, targets, label }, index) => {
    const refuse = (what: string): never => {
      throw new RrnnError("INVALID_ARGUMENT", `Sequence ${index} ${what}.`);
    };
    if (!Array.isArray(inputs) || !Array.isArray(targets))
      refuse('needs "inputs" and "targets", each a list of vectors');
    if (targets.length === 0 || (inputs.length !== 1 && inputs.length !== targets.length)) {
      refuse(`has ${inputs.length} inputs and ${targets.length} targets; give one input, or one for each target`);
    }
    if (beta > 0 && typeof label !== "string") refuse("needs a string as its label, since beta is above 0");
    if (beta > 0 && !classes.has(label ?? "")) refuse(`has the label "${label}", which no training sequence has`);
  });
  const inputs = training[0].inputs[0]?.length;
  for (const vector of distinctVectors(all)) checkVector(vector, inputs, "A sequence's input or target");
  const settings: RrnnSettings = {
    inputs,
    hidden: options.hidden ?? inputs,
    steps: checkSteps(steps ?? all.reduce((longest, { targets }) => Math.max(longest, targets.length), 0)),
    repeated: all.every((sequence) => sequence.inputs.length === 1),
    alpha: options.alpha ?? 0,
    beta,
    classes: [...classes].sort(),
  };
  const count = Object.values(weightShapes(settings)).reduce((sum, [rows, columns = 1]) => sum + rows * columns, 0);
  if (count > MAX_WEIGHTS) {
    const message = `${settings.hidden} hidden units make ${count} weights, over the limit of ${MAX_WEIGHTS}.`;
    throw new RrnnError("LIMIT_EXCEEDED", message);
  }
  return settings;
}

async function fit(
  backend: Backend,
  data: TrainingSplit<Sequence>,
  settings: RrnnSettings,
  options: RrnnOptions,
): Promise<TrainedRrnn> {
  const { hidden: _hidden, alpha: _alpha, beta: _beta, batchSize = 128, embedder, ...trainingOptions } = options;
  const size = Math.min(batchSize, data.training.length);
  const start = startingWeights(data.training, settings, options.seed ?? 0);
  const identity = JSON.stringify([settings, size, dataIdentity(data.training), dataIdentity(data.validation)]);
  const { weights, ...result } = await train(
    backend,
    { ...trainableRrnn(settings, start, size), identity },
    {
      training: sequenceBatches(data.training, settings, size),
      validation: data.validation.length > 0 ? sequenceBatches(data.validation, settings, size) : undefined,
    },
    trainingOptions,
  );
  return { model: { settings, embedder, weights }, ...result };
}

/** Trains on sequences of your own making. `alpha` and `beta` default to 0. */
export async function trainRrnn(
  backend: Backend,
  sequences: Sequence[] | TrainingSplit<Sequence>,
  options: RrnnOptions = {},
): Promise<TrainedRrnn> {
  checkOptions("trainRrnn", options, OPTIONS);
  const data = Array.isArray(sequences) ? { training: sequences, validation: [] } : sequences;
  if (!Array.isArray(data?.training) || !Array.isArray(data.validation)) {
    throw new RrnnError(
      "INVALID_ARGUMENT",
      "trainRrnn takes an array of sequences, or { training, validation } arrays.",
    );
  }
  return fit(backend, data, describe(data, options), options);
}

/** Samples with no `person` would all count as one person, and train a model that tells nobody apart. */
function checkPeople(samples: readonly { person: string }[], what: string): void {
  if (!Array.isArray(samples)) throw new RrnnError("INVALID_ARGUMENT", `${what}s must be given as an array.`);
  const nameless = samples.findIndex((sample) => typeof sample?.person !== "string");
  if (nameless >= 0) throw new RrnnError("INVALID_ARGUMENT", `${what} ${nameless} needs a string as its "person".`);
}

/** Features are judged on unseen people. A classifier must know everyone, so it is judged on unseen `source`s. */
function holdOut<Sample extends { person: string }>(
  samples: readonly Sample[],
  sourceOf: (sample: Sample) => unknown,
  { validation = 0, beta = 0, seed }: SampleOptions,
): TrainingSplit<Sample> {
  const personOf = (sample: Sample): string => sample.person;
  const grouping = beta > 0 ? { groupOf: sourceOf, classOf: personOf } : { groupOf: personOf };
  return splitByGroup(samples, { fraction: validation, seed, ...grouping });
}

/** The paper's method for stills: learns to carry a feature from any pose to frontal. alpha 0.1 and beta 0 by default. */
export async function trainPoseRrnn(
  backend: Backend,
  samples: readonly PoseSample[],
  options: SampleOptions = {},
): Promise<TrainedRrnn> {
  checkOptions("trainPoseRrnn", options, SAMPLE_OPTIONS);
  checkPeople(samples, "Sample");
  const { steps: wanted, validation: _validation, alpha = PAPER_PRESETS.pose.alpha, ...rest } = options;
  for (const [index, { vector }] of samples.entries())
    checkVector(vector, samples[0].vector?.length, `Sample ${index}`);
  const steps = checkSteps(wanted ?? poseSteps(samples.map(({ yaw }) => yaw)));
  const anchors = new Map(samples.filter(({ yaw }) => yaw === 0).map((sample) => [sample.person, sample]));
  if (anchors.size === 0) {
    throw new RrnnError("INVALID_ARGUMENT", "No person has a sample at yaw 0, so there is no frontal pose to aim at.");
  }
  const usable = samples.filter(({ person }) => anchors.has(person));
  // A classifier must train on everyone, which takes a frontal photo of each.
  const isNeeded = (sample: PoseSample): boolean => Boolean(options.beta) && anchors.get(sample.person) === sample;
  const split = holdOut(
    usable.filter((sample) => !isNeeded(sample)),
    (sample) => sample,
    options,
  );
  const training = poseSequences([...usable.filter(isNeeded), ...split.training], steps);
  // A held-out photo needs the rest of its person's for targets; a training photo must not see the held-out ones.
  const held = new Set(split.validation.map(({ vector }) => vector));
  const validation = held.size > 0 ? poseSequences(usable, steps).filter(({ inputs }) => held.has(inputs[0])) : [];
  const data = { training, validation };
  return fit(backend, data, describe(data, { ...rest, alpha }, steps), rest);
}

/** The paper's method for video: clips aimed at their mean frame, and a classifier. alpha 0 and beta 1 by default. */
export async function trainVideoRrnn(
  backend: Backend,
  videos: readonly VideoSample[],
  options: SampleOptions = {},
): Promise<TrainedRrnn> {
  checkOptions("trainVideoRrnn", options, SAMPLE_OPTIONS);
  checkPeople(videos, "Video");
  const paper = PAPER_PRESETS.video;
  const { steps = paper.steps, validation: _validation, beta = paper.beta, ...rest } = options;
  checkSteps(steps);
  videos.forEach(({ frames }, video) => {
    if (!frames?.length) throw new RrnnError("INVALID_ARGUMENT", `Video ${video} has no frames.`);
    for (const [index, frame] of frames.entries()) {
      checkVector(frame, videos[0].frames[0]?.length, `Frame ${index} of video ${video}`);
    }
  });
  const split = holdOut(videos, (video) => video.source ?? video, { ...options, beta });
  const data = { training: clipSequences(split.training, steps), validation: clipSequences(split.validation, steps) };
  return fit(backend, data, { ...describe(data, { ...rest, beta }, steps), repeated: false }, rest);
}
