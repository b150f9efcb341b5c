// Fits everything that the default head learns from data.

import type { Backend, Weights } from "@rrnn/core";
import { createRandom, type FaceFeatures } from "@rrnn/core/contracts";
import { RrnnError } from "@rrnn/core/errors";
import { meanVector, unitLength } from "@rrnn/core/internal";
import type { Sample } from "@rrnn/datasets";
import {
  createDefaultHead,
  DEFAULT_HEAD_SHAPES,
  type DefaultHead,
  defaultHeadSteps as steps,
} from "@rrnn/models/internal";
import * as tf from "@tensorflow/tfjs-core";
import { evaluate, type Matrix, mapSpectrum, productOf, rowsOf, stackRows } from "./algebra";
import { fitConditions, inputsOf } from "./conditions";
import type { DegradedExtractions, DegradedFace } from "./degraded-faces";
import { leadingSubspace, restrict } from "./subspace";
import { withinScatter } from "./whitening";

export interface LabelledFeatures extends FaceFeatures {
  person: string;
  /** Without any, the head learns nothing of handicaps. */
  degraded?: DegradedFace;
}

/** In units of the mean variance, so this whitening is gentle. */
const NUISANCE_SHRINKAGE = 8;
/** Each direction is weighed by its variance to this power, as the faint ones hold more noise. */
const EMPHASIS = 0.125;
const CROWD_ROUNDS = 10;

/** The root of the rows' mean squared length. */
function usualLength({ shape: [rows], data }: Matrix): number {
  return Math.sqrt(data.reduce((sum, value) => sum + value * value, 0) / rows);
}

/** `matrix`, scaled so that it takes `rows` to a usual length of one. */
async function normalised(backend: Backend, rows: Matrix, matrix: Matrix): Promise<Matrix> {
  const length = usualLength(await evaluate(backend, { rows, matrix }, (it) => tf.matMul(it.rows, it.matrix)));
  return { ...matrix, data: matrix.data.map((value) => value / length) };
}

/** Within-person whitening, on only the directions that it would change much. `people` lists each one's rows. */
async function fitNuisances(backend: Backend, features: Matrix, people: number[][]): Promise<Weights> {
  const [size, count] = DEFAULT_HEAD_SHAPES.nuisances;
  const rows = rowsOf(features);
  const zeros = (height: number): Matrix => ({ shape: [height, count], data: new Float32Array(height * count) });
  // Too few second photos span too few directions.
  if (rows.length - people.length < 2 * count) return { nuisances: zeros(size), damping: zeros(count) };
  const albums = people.map((own) => own.map((index) => rows[index]));
  const { scatter, ridge } = await withinScatter(backend, albums, NUISANCE_SHRINKAGE);
  const nuisances = await leadingSubspace(backend, scatter, count);
  const within = await restrict(backend, scatter, nuisances);
  return { nuisances, damping: mapSpectrum(within, (variance) => 1 - Math.sqrt(ridge / (ridge + variance))) };
}

/** Spherical k-means over people. Each crowd is the mean of several, so no one's own face is kept. */
async function fitCrowds(backend: Backend, people: Float32Array[]): Promise<Weights> {
  const [count] = DEFAULT_HEAD_SHAPES.crowds;
  let centres = createRandom(0).shuffle(people).slice(0, count);
  let sizes: number[] = [];
  for (let round = 0; round < CROWD_ROUNDS; round++) {
    const likeness = await evaluate(backend, { a: stackRows(people), b: stackRows(centres) }, ({ a, b }) =>
      tf.matMul(a, b, false, true),
    );
    const nearest = rowsOf(likeness).map((row) => row.indexOf(Math.max(...row)));
    const members = centres.map((_, crowd) => people.filter((_, person) => nearest[person] === crowd));
    centres = members.map((own, crowd) => (own.length > 0 ? unitLength(meanVector(own)) : centres[crowd]));
    sizes = members.map((own) => Math.max(own.length, 1));
  }
  return { crowds: stackRows(centres), logCrowdSizes: { shape: [count], data: Float32Array.from(sizes, Math.log) } };
}

export async function fitDefaultWeights(backend: Backend, faces: readonly LabelledFeatures[]): Promise<Weights> {
  const people = Map.groupBy(faces.keys(), (index) => faces[index].person);
  const [[fewestPeople], [, dimensions]] = [DEFAULT_HEAD_SHAPES.crowds, DEFAULT_HEAD_SHAPES.projection];
  if (people.size < fewestPeople || faces.length < 2 * dimensions) {
    const needed = `${2 * dimensions} faces of ${fewestPeople} people`;
    throw new RrnnError("INVALID_ARGUMENT", `Fitting needs ${needed}, and got ${faces.length} of ${people.size}.`);
  }
  // Much-photographed people would otherwise decide everything.
  const shares = (power: number): Matrix => ({
    shape: [faces.length, 1],
    data: Float32Array.from(faces, ({ person }) => (people.get(person) as number[]).length ** -power),
  });
  const weightedScatter = (rows: Matrix, share: Matrix): Promise<Matrix> =>
    evaluate(backend, { rows, share }, ({ rows, share }) =>
      tf.div(tf.matMul(tf.mul(rows, share), rows, true), tf.sum(share)),
    );

  const { probes, means } = await fitConditions(backend, faces);
  const { scaled, pose } = await inputsOf(backend, faces);
  const handicaps = await evaluate(backend, { scaled, pose, probes }, (it) =>
    steps.handicaps(it.scaled, it.pose, it.probes),
  );
  const centring = { scaled, pose, handicaps, means };
  const faceres = await evaluate(backend, centring, (it) => steps.centre(it)[1]);
  const steadying = await fitNuisances(backend, faceres, [...people.values()]);
  const joined = await evaluate(backend, { ...centring, ...steadying }, (it) =>
    steps.join(steps.centre(it), it.pose, it),
  );
  const scatter = await weightedScatter(joined, shares(0.5));
  const basis = await leadingSubspace(backend, scatter, dimensions);
  const emphasis = mapSpectrum(await restrict(backend, scatter, basis), (variance) => variance ** EMPHASIS);
  const projection = await normalised(backend, joined, await productOf(backend, basis, emphasis));
  const directions = await evaluate(backend, { joined, projection }, (it) =>
    steps.unit(tf.matMul(it.joined, it.projection)),
  );

  const rows = rowsOf(directions);
  const centres = [...people.values()].map((own) => unitLength(meanVector(own.map((index) => rows[index]))));
  const cohort = { covariance: await weightedScatter(directions, shares(1)), ...(await fitCrowds(backend, centres)) };
  const commonness = await evaluate(backend, { directions, ...cohort }, (it) => steps.commonness(it.directions, it));
  const median = commonness.data.sort()[faces.length >> 1];
  return {
    probes,
    means,
    ...steadying,
    projection,
    ...cohort,
    usualCommonness: { shape: [1], data: Float32Array.of(median) },
  };
}

/** The default head as these faces alone would have made it, for figures on people that it has not seen. */
export async function fitDefaultHead(backend: Backend, faces: readonly LabelledFeatures[]): Promise<DefaultHead> {
  return createDefaultHead(backend, await fitDefaultWeights(backend, faces));
}

/** The photos whose face was found, ready for fitting. */
export function labelledFeatures(photos: readonly Sample[], extractions: DegradedExtractions): LabelledFeatures[] {
  return photos.flatMap(({ file, person }) => {
    const { features, degraded } = extractions.get(file) ?? {};
    return features ? { ...features, person, degraded } : [];
  });
}
