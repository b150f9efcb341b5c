// People who share a camera, a studio or a family lie closer than a calibration says, and so do their strangers.
// A gallery shows that in how near its own people are to each other, and its thresholds tighten to match.

import type { Calibration, EmbeddingModel } from "@rrnn/core/contracts";
import { forEachRow } from "../pairs";
import type { GalleryStore, StoreState } from "../stores/contract";
import { thresholdFor } from "../thresholds";
import { embedStored } from "./model";

/** Up to this many runs of this many faces are looked at. */
const RUNS = 64;
const RUN_LENGTH = 8;
/** The lower quartile, as the faces that look alike may be a minority, such as the profiles. */
const QUANTILE = 0.25;
/** Closer than this is more likely one person under two names. */
const LEAST_RATIO = 0.85;
/** The nearest strangers close in faster than the nearest neighbours do. */
const EXPONENT = 2.5;
/** A few people may be alike by chance. This many tighten half as much as a crowd does. */
const HALF_TRUSTED = 4;

interface Neighbour {
  /** From a face to the nearest face of anyone else. */
  distance: number;
  /** How many faces of others there were to choose from. */
  among: number;
}

interface Likeness {
  people: number;
  neighbours: Neighbour[];
}

/** Runs of face ids from across the gallery. They depend on the state alone, so all processes decide alike. */
function sampleRuns({ lastFace, faces }: StoreState): [after: number, through: number][] {
  const powerOfTwo = (least: number): number => 2 ** Math.max(0, Math.ceil(Math.log2(least)));
  const spacing = powerOfTwo(lastFace / RUNS);
  // Longer where many have been removed.
  const length = RUN_LENGTH * powerOfTwo(lastFace / faces / 2);
  if (length >= spacing) return [[0, lastFace]];
  return Array.from({ length: Math.ceil(lastFace / spacing) }, (_, run) => [
    run * spacing,
    Math.min(lastFace, run * spacing + length),
  ]);
}

async function measureLikeness(store: GalleryStore, model: EmbeddingModel, state: StoreState): Promise<Likeness> {
  const runs = await Promise.all(sampleRuns(state).map(([after, through]) => store.facesBetween(after, through)));
  const faces = await embedStored(model, runs.flat().slice(0, 2 * RUNS * RUN_LENGTH));
  const nearest = new Float32Array(faces.length).fill(Number.POSITIVE_INFINITY);
  const among = new Uint32Array(faces.length);
  forEachRow(faces, (row, squares) => {
    for (let other = 0; other < row; other++) {
      if (faces[other].person === faces[row].person) continue;
      nearest[row] = Math.min(nearest[row], squares[other]);
      nearest[other] = Math.min(nearest[other], squares[other]);
      among[row]++;
      among[other]++;
    }
  });
  const neighbours = Array.from(nearest, (square, at) => ({ distance: Math.sqrt(square), among: among[at] }));
  const people = new Set(faces.map(({ person }) => person)).size;
  return { people, neighbours: people > 1 ? neighbours : [] };
}

/** What to multiply a calibration's distances by. It is never above 1. */
function tighteningFor({ people, neighbours }: Likeness, calibration: Calibration): number {
  if (neighbours.length === 0) return 1;
  const ratios = Float64Array.from(
    neighbours,
    ({ distance, among }) => distance / thresholdFor(calibration, QUANTILE, among),
  );
  const ratio = ratios.sort()[Math.floor(QUANTILE * ratios.length)];
  return Math.min(1, Math.max(LEAST_RATIO, ratio)) ** ((EXPONENT * people) / (people + HALF_TRUSTED));
}

export type Tightener = (model: EmbeddingModel, state: StoreState, calibration: Calibration) => Promise<number>;

/** Remembers the answer for one space until the sampled faces or the calibration change. */
export function createTightener(store: GalleryStore): Tightener {
  let sample: { key: string; likeness: Promise<Likeness>; factors: WeakMap<Calibration, number> } | undefined;
  return async (model, state, calibration) => {
    if (state.people < 2) return 1;
    const key = `${state.removals} ${sampleRuns(state).at(-1)}`;
    if (sample?.key !== key) sample = { key, likeness: measureLikeness(store, model, state), factors: new WeakMap() };
    const { likeness, factors } = sample;
    try {
      const factor = factors.get(calibration) ?? tighteningFor(await likeness, calibration);
      factors.set(calibration, factor);
      return factor;
    } catch (error) {
      sample = undefined;
      throw error;
    }
  };
}
