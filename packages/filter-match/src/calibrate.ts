import { type Calibration, createRandom } from "@rrnn/core/contracts";
import { RrnnError } from "@rrnn/core/errors";
import { checkDimensions, checkVector, type Vector } from "./distance";
import { forEachRow } from "./pairs";
import type { IndexedFace } from "./search/records";
import type { Point } from "./thresholds";

export interface LabelledEmbedding {
  name: string;
  embedding: Vector;
}

const FEWEST_PEOPLE = 10;
/** Bounds the work, which grows with the square. */
export const MOST_CALIBRATION_FACES = 10_000;
export const MOST_FACES_EACH = 10;
/** The rarest rate that is measured rests on this many pairs of people. A few wrong labels cannot move it far. */
const SUPPORT = 30;
const RAREST_RATE = 1e-9;
const POINTS_PER_DECADE = 4;
/** A squared distance is counted by the top bits of its float, which tell apart steps of 1 in 2,048. */
const DROPPED_BITS = 12;

/** Every person's first face, then every person's second, and so on, up to the limits. */
function sample(faces: readonly LabelledEmbedding[]): IndexedFace[] {
  const people = new Map<string, { person: number; count: number }>();
  const ranked = createRandom(0)
    .shuffle(faces)
    .map(({ name, embedding }) => {
      const seen = people.get(name) ?? { person: people.size, count: 0 };
      people.set(name, seen);
      return { face: 0, person: seen.person, embedding, rank: seen.count++ };
    });
  const capped = ranked.filter(({ rank }) => rank < MOST_FACES_EACH);
  return capped.sort((a, b) => a.rank - b.rank).slice(0, MOST_CALIBRATION_FACES);
}

/**
 * Returns the function from a share of the different-person pairs to the distance that holds that share. Every pair of
 * people weighs the same, so one person under two names is one wrong pair, however many photos they have.
 */
function measureQuantiles(faces: readonly IndexedFace[]): (rate: number) => number {
  const people = Uint32Array.from(faces, ({ person }) => person);
  const sizes = Map.groupBy(people, (person) => person);
  const weights = Float64Array.from(people, (person) => 1 / (sizes.get(person)?.length ?? 1));
  const counts = new Float64Array(2 ** (31 - DROPPED_BITS));
  forEachRow(faces, (row, squares) => {
    const bits = new Uint32Array(squares.buffer, squares.byteOffset, row);
    for (let other = 0; other < row; other++) {
      if (people[other] !== people[row]) counts[bits[other] >>> DROPPED_BITS] += weights[row] * weights[other];
    }
  });
  for (let bin = 1; bin < counts.length; bin++) counts[bin] += counts[bin - 1];
  return (rate) => {
    const wanted = rate * counts[counts.length - 1];
    let bin = 0;
    for (let step = counts.length / 2; step >= 1; step /= 2) if (counts[bin + step - 1] < wanted) bin += step;
    return Math.sqrt(new Float32Array(Uint32Array.of(bin << DROPPED_BITS).buffer)[0]);
  };
}

/**
 * Continues two measured points to rarer rates. For as far again as they are apart, it bends like a normal tail, as
 * real faces do. Beyond that it is a power law, which is how the smallest of distances behave, and which falls faster.
 */
function extrapolate(near: Point, far: Point, rate: number): number {
  const depth = (share: number): number => Math.sqrt(-Math.log(share));
  const bent = Math.max(rate, near.rate ** 2 / far.rate);
  const steps =
    (depth(bent) - depth(near.rate)) / (depth(near.rate) - depth(far.rate)) +
    Math.log(bent / rate) / Math.log(far.rate / near.rate);
  return near.distance * (near.distance / far.distance) ** steps;
}

/**
 * Measures how far apart different people lie, and estimates the rates that are too rare to measure.
 *
 * It needs 10 people, takes up to 10 faces of each and 10,000 in all, and weighs every pair of people alike. It
 * measures rates down to the one that 30 pairs of people support. Rates up to 30 times rarer follow a normal tail, and
 * the rest a power law of the distance, which errs on the safe side on a sphere, where the true tail is known.
 */
export function calibrate(faces: readonly LabelledEmbedding[]): Calibration {
  const chosen = sample(faces);
  const people = new Set(chosen.map(({ person }) => person)).size;
  if (people < FEWEST_PEOPLE) {
    const message = `Calibration needs faces of at least ${FEWEST_PEOPLE} people, and got ${people}.`;
    throw new RrnnError("INVALID_ARGUMENT", message);
  }
  const dimensions = faces[0].embedding?.length;
  checkDimensions(dimensions, "The first embedding");
  for (const { name, embedding } of faces) checkVector(embedding, dimensions, `An embedding of "${name}"`);

  const quantile = measureQuantiles(chosen);
  const rarest = Math.min(0.2, SUPPORT / ((people * (people - 1)) / 2));
  const commoner = Math.min(0.5, rarest * 30);
  const [near, far] = [rarest, commoner].map((rate) => ({ rate, distance: quantile(rate) }));
  if (near.distance === 0 || near.distance === far.distance) {
    const message = "These embeddings cannot be calibrated: many different people have the same, or lie equally far.";
    throw new RrnnError("INVALID_VECTOR", message);
  }

  const rates = Array.from(
    { length: -Math.log10(RAREST_RATE) * POINTS_PER_DECADE },
    (_, step) => RAREST_RATE * 10 ** (step / POINTS_PER_DECADE),
  );
  const impostors: Point[] = [];
  for (const exact of [...rates, 0.9, 1]) {
    const rate = Number(exact.toPrecision(4));
    const distance = Number((rate < rarest ? extrapolate(near, far, rate) : quantile(rate)).toPrecision(6));
    // Where distances tie, the higher rate is the true one.
    if (distance <= (impostors.at(-1)?.distance ?? 0)) impostors.pop();
    impostors.push({ distance, rate });
  }
  return { impostors };
}
