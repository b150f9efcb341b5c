// Identification across poses: the paper's Table 1 (a frontal gallery), Table 3 (every gallery pose) and the ablations.

import type { Backend } from "@rrnn/core";
import { RrnnError } from "@rrnn/core/errors";
import { createPacer } from "@rrnn/core/internal";
import {
  foldsByPerson,
  type IdentificationProtocol,
  londonProtocol,
  multiPieProtocol,
  type PosedSample,
  poseTable,
  rankCurve,
  ranksOf,
  readLondon,
  readMultiPie,
  type Split,
  spreadOf,
} from "@rrnn/datasets";
import { frontalProtocol, meanOf, type PoseTable, readPointing04, type Spread } from "@rrnn/datasets/internal";
import type { FileFailure } from "@rrnn/node/internal";
import type { Engine } from "@rrnn/recognizer";
import { applyHead, distanceByFile, failuresOf } from "../common/features";
import { applyMethod, METHOD, trainingFaces } from "./methods";
import { type PoseOptions, setUp } from "./setup";
import { type FeatureSpace, vectorsIn } from "./spaces";
import type { Training } from "./types";

type Trial = Split<PosedSample> & IdentificationProtocol<PosedSample>;

export interface PoseScores {
  /** Rank-1 for each of the evaluation's `probeYaws`, against a frontal gallery. */
  byYaw: number[];
  /** Their mean, as in the paper. */
  average: number;
  /** Over all probes; entry 0 is rank 1. */
  curve: number[];
}

export interface PoseMethodResult extends PoseScores {
  name: string;
  /** Of `average`, over the splits. */
  spread: Spread;
  /** Over the raw features, split by split. */
  gain: Spread;
  /** Rank-1 of each tested person's probes. Every method has them in the same order. */
  byPerson: number[];
  /** Of a network: the mean over the splits, and whether it converged in all. */
  training?: Training;
}

export interface PoseEvaluation {
  dataset: string;
  model: string;
  features: FeatureSpace;
  probeYaws: number[];
  /** The recognizer as it is, with nothing trained here. With the features "pixels", those as they are. */
  recognizer: PoseScores & { people: number };
  splits: { count: number; trainedPeople: number; testedPeople: number };
  /** Means over the splits. */
  methods: PoseMethodResult[];
  /** RRNN's, as a mean over the splits. */
  poseTable: PoseTable;
  failures: FileFailure[];
}

const MAX_RANK = 10;
const LONDON_SEEDS = [0, 1, 2];
const POINTING04_SEEDS = [0, 1];

const countPeople = (photos: readonly PosedSample[]): number => new Set(photos.map(({ person }) => person)).size;
const yawsOf = (photos: readonly PosedSample[]): number[] =>
  [...new Set(photos.map(({ yaw }) => yaw))].sort((a, b) => a - b);
/** A split with no probe at some yaw has no say there. */
const meanOfKnown = (values: (number | null)[]): number => meanOf(values.filter(Number.isFinite) as number[]);
const columnMeans = (rows: (number | null)[][]): number[] =>
  rows[0].map((_, column) => meanOfKnown(rows.map((row) => row[column])));

function score(probes: readonly PosedSample[], ranks: readonly number[], yaws: number[]): PoseScores {
  const byYaw = yaws.map(
    (yaw) =>
      rankCurve(
        ranks.filter((_, index) => probes[index].yaw === yaw),
        1,
      )[0],
  );
  return { byYaw, average: meanOfKnown(byYaw), curve: rankCurve(ranks, MAX_RANK) };
}

function rank1ByPerson(probes: readonly PosedSample[], ranks: readonly number[]): number[] {
  const byPerson = Map.groupBy(ranks, (_, index) => probes[index].person);
  return [...byPerson.values()].map((own) => rankCurve(own, 1)[0]);
}

function summed(trainings: readonly Training[]): Training | undefined {
  if (trainings.length === 0) return undefined;
  return { epochs: meanOf(trainings.map(({ epochs }) => epochs)), converged: trainings.every((it) => it.converged) };
}

async function evaluatePoses(
  engine: Engine<string>,
  backend: Backend,
  set: { name: string; photos: PosedSample[]; whole: IdentificationProtocol<PosedSample>; trials: Trial[] },
  options: PoseOptions,
): Promise<PoseEvaluation> {
  const { name: dataset, photos, whole, trials } = set;
  if (trials.some(({ train, gallery, probes }) => train.length * gallery.length * probes.length === 0)) {
    const need = "people to train on, and others with a frontal photo and a turned one to test on";
    throw new RrnnError("DATASET_INVALID", `This copy of ${dataset} is too small: the protocol needs ${need}.`);
  }
  const { space, features, methods } = await setUp(engine, backend, photos, options);
  const embeddings = space === "pixels" ? vectorsIn(space, features) : await applyHead(engine.model.head, features);
  const vectors = space === "embedding" ? embeddings : vectorsIn(space, features);
  const [yaws, probeYaws] = [yawsOf(photos), yawsOf(whole.probes)];

  const pace = createPacer(options.signal);
  const results: PoseMethodResult[] = [];
  const tables: PoseTable[] = [];
  let raw: PoseScores[] = [];
  for (const [name, method] of methods) {
    const scores: PoseScores[] = [];
    const ranks: number[][] = [];
    const trainings: Training[] = [];
    for (const trial of trials) {
      await pace();
      const learned = await applyMethod(method, trainingFaces(trial.train, vectors, features), vectors);
      const distance = distanceByFile(learned.vectors);
      const own = ranksOf(trial.gallery, trial.probes, distance);
      ranks.push(own);
      scores.push(score(trial.probes, own, probeYaws));
      if (learned.training) trainings.push(learned.training);
      if (name === METHOD.rrnn) tables.push(poseTable(trial.test, distance, yaws));
      const done = results.length * trials.length + scores.length;
      options.onProgress?.({ done, total: methods.size * trials.length, stage: "training" });
    }
    if (results.length === 0) raw = scores;
    const spread = spreadOf(scores.map(({ average }) => average));
    results.push({
      name,
      byYaw: columnMeans(scores.map(({ byYaw }) => byYaw)),
      average: spread.mean,
      curve: columnMeans(scores.map(({ curve }) => curve)),
      spread,
      gain: spreadOf(scores.map(({ average }, trial) => average - raw[trial].average)),
      byPerson: rank1ByPerson(
        trials.flatMap(({ probes }) => probes),
        ranks.flat(),
      ),
      training: summed(trainings),
    });
  }
  const rows = yaws.map((_, row) =>
    columnMeans(tables.map((table) => table.rows[row])).map((rate) => (Number.isFinite(rate) ? rate : null)),
  );
  const asItIs = ranksOf(whole.gallery, whole.probes, distanceByFile(embeddings));
  return {
    dataset,
    model: engine.model.id,
    features: space,
    probeYaws,
    recognizer: { ...score(whole.probes, asItIs, probeYaws), people: whole.gallery.length },
    splits: {
      count: trials.length,
      trainedPeople: countPeople(trials[0].train),
      testedPeople: countPeople(trials[0].test),
    },
    methods: results,
    poseTable: { yaws, rows },
    failures: failuresOf(features),
  };
}

/** Trains on half of the people and tests on the other, both ways round, for three draws. */
export async function evaluateLondon(
  engine: Engine<string>,
  backend: Backend,
  folder: string,
  options: PoseOptions = {},
): Promise<PoseEvaluation> {
  const photos = await readLondon(folder);
  const splits = LONDON_SEEDS.flatMap((seed) => foldsByPerson(photos, { folds: 2, seed }));
  const trials = splits.map((split) => ({ ...split, ...londonProtocol(split.test) }));
  return evaluatePoses(engine, backend, { name: "London", photos, whole: londonProtocol(photos), trials }, options);
}

/** Tests each third of the people in turn, for two draws. Enrols and probes as the paper does on Multi-PIE. */
export async function evaluatePointing04(
  engine: Engine<string>,
  backend: Backend,
  folder: string,
  options: PoseOptions = {},
): Promise<PoseEvaluation> {
  const photos = await readPointing04(folder);
  const splits = POINTING04_SEEDS.flatMap((seed) => foldsByPerson(photos, { folds: 3, seed }));
  const trials = splits.map((split) => ({ ...split, ...frontalProtocol(split.test) }));
  const set = { name: "Pointing'04", photos, whole: frontalProtocol(photos), trials };
  return evaluatePoses(engine, backend, set, options);
}

/** The paper's one split: subjects 1 to 200 train, and the rest are tested. */
export async function evaluateMultiPie(
  engine: Engine<string>,
  backend: Backend,
  folder: string,
  options: PoseOptions = {},
): Promise<PoseEvaluation> {
  const photos = await readMultiPie(folder);
  const trial = multiPieProtocol(photos);
  return evaluatePoses(engine, backend, { name: "Multi-PIE", photos, whole: trial, trials: [trial] }, options);
}
