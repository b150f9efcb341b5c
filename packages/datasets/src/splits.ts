import { createRandom } from "@rrnn/core/contracts";
import { RrnnError } from "@rrnn/core/errors";
import { checkOptions, is } from "@rrnn/core/internal";
import type { Labelled, PairFold, Sample, Split } from "./types";

export interface HoldOutOptions {
  /** The share that is tested, between 0 and 1. */
  share: number;
  seed?: number;
}

export interface FoldOptions {
  folds: number;
  seed?: number;
}

/** Each person's samples, in the order given. */
export function groupByPerson<T extends Labelled>(samples: Iterable<T>): Map<string, T[]> {
  return Map.groupBy(samples, (sample) => sample.person);
}

/** Each file that the pairs name, once. */
export function samplesOf<T extends Sample>(folds: readonly PairFold<T>[]): T[] {
  const samples = folds.flatMap((fold) => fold.pairs.flatMap((pair) => [pair.left, pair.right]));
  return [...new Map(samples.map((sample) => [sample.file, sample])).values()];
}

/** People whom CFP spells otherwise than LFW does. */
const MISSPELT = new Map([
  ["dianefeinstein", "diannefeinstein"],
  ["davidcruso", "davidcaruso"],
  ["catherinezeta", "catherinezetajones"],
]);

/** Sets spell one name differently: "Conan_OBrien" in one is "Conan O'Brien" in another. */
function plainName(name: string): string {
  const letters = name.normalize("NFKD").toLowerCase();
  const plain = letters.replace(/[\u0300-\u036f]|[^\p{L}\p{N}\p{M}]/gu, "") || name;
  return MISSPELT.get(plain) ?? plain;
}

/**
 * Drops everyone who is also in `others`, so that a model trained on one set can be tested on another. It ignores case,
 * accents and punctuation in names.
 */
export function withoutPeople<T extends Labelled>(samples: readonly T[], others: readonly Labelled[]): T[] {
  const taken = new Set(others.map((other) => plainName(other.person)));
  return samples.filter((sample) => !taken.has(plainName(sample.person)));
}

/** Sorted first, so that a split does not depend on the order in which files were listed. */
function shuffledPeople(samples: readonly Labelled[], seed: number, needed: number): string[] {
  const people = [...groupByPerson(samples).keys()].sort();
  if (people.length < needed) {
    throw new RrnnError("DATASET_INVALID", `This split needs ${needed} people, and the set has ${people.length}.`);
  }
  return createRandom(seed).shuffle(people);
}

function splitWhere<T>(samples: readonly T[], isTested: (sample: T) => boolean): Split<T> {
  return { train: samples.filter((sample) => !isTested(sample)), test: samples.filter(isTested) };
}

function checkHoldOut(caller: string, options: HoldOutOptions): void {
  checkOptions(caller, options, { share: is.share, seed: is.integer }, ["share"]);
}

/** At least one on each side, where there are two to divide. */
function testedCount(count: number, share: number): number {
  return Math.min(count - 1, Math.max(1, Math.round(count * share)));
}

/** Cross-validation over people: each person is tested in one fold, and trained on in the others. */
export function foldsByPerson<T extends Labelled>(samples: readonly T[], options: FoldOptions): Split<T>[] {
  checkOptions("foldsByPerson", options, { folds: is.whole(2), seed: is.integer }, ["folds"]);
  const { folds, seed = 0 } = options;
  const foldOf = new Map(shuffledPeople(samples, seed, folds).map((person, index) => [person, index % folds]));
  return Array.from({ length: folds }, (_, fold) => splitWhere(samples, ({ person }) => foldOf.get(person) === fold));
}

/** Tests a share of the people. Nobody is on both sides. */
export function holdOutPeople<T extends Labelled>(samples: readonly T[], options: HoldOutOptions): Split<T> {
  checkHoldOut("holdOutPeople", options);
  const people = shuffledPeople(samples, options.seed ?? 0, 2);
  const tested = new Set(people.slice(0, testedCount(people.length, options.share)));
  return splitWhere(samples, ({ person }) => tested.has(person));
}

/** Tests a share of each person's samples (FaceFilter tests 0.3). A person's only sample trains. */
export function splitEachPerson<T extends Labelled>(samples: readonly T[], options: HoldOutOptions): Split<T> {
  checkHoldOut("splitEachPerson", options);
  const random = createRandom(options.seed ?? 0);
  const tested = new Set<T>();
  for (const own of groupByPerson(samples).values()) {
    for (const sample of random.shuffle(own).slice(0, testedCount(own.length, options.share))) tested.add(sample);
  }
  return splitWhere(samples, (sample) => tested.has(sample));
}
