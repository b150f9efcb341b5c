// The decisions that every store takes inside its transactions.

import { RrnnError } from "@rrnn/core/errors";
import { decodeFace } from "../gallery/face-data";
import type { Addition, ModelIdentity, NamedData, StoredFace } from "./contract";

/** One photo gives slightly different vectors on different backends. This share of a vector's length covers that. */
const SAME_PHOTO = 0.005;

export const unknownPerson = (name: string): RrnnError =>
  new RrnnError("UNKNOWN_PERSON", `The gallery has no one named "${name}".`);

export const nameTaken = (name: string): RrnnError =>
  new RrnnError("NAME_TAKEN", `The gallery already has someone named "${name}".`);

export function checkSameModel(stored: ModelIdentity | undefined, given: ModelIdentity): void {
  if (!stored || (stored.id === given.id && stored.dimensions === given.dimensions)) return;
  const [held, offered] = [stored, given].map(({ id, dimensions }) => `"${id}" (${dimensions} values)`);
  throw new RrnnError(
    "MODEL_MISMATCH",
    `The gallery holds vectors of the model ${held}, which cannot be compared with those of ${offered}. ` +
      "Use the gallery's model, or enrol the photos in a new gallery.",
  );
}

function isWithin(a: Float32Array, b: Float32Array, squaredLimit: number): boolean {
  let sum = 0;
  for (let index = 0; index < a.length && sum <= squaredLimit; index++) sum += (a[index] - b[index]) ** 2;
  return sum <= squaredLimit;
}

export interface AdditionPlan {
  /** One for each face given. */
  additions: Addition[];
  /** The faces to store, with the ids that follow `lastFace`. */
  fresh: (NamedData & { id: number })[];
}

/** Leaves out each face that its person already has, in `existing` or earlier in `faces`. */
export function planAddition(
  faces: readonly NamedData[],
  existing: ReadonlyMap<string, readonly StoredFace[]>,
  lastFace: number,
): AdditionPlan {
  const known = new Map<string, { id: number; vector: Float32Array }[]>();
  const fresh: AdditionPlan["fresh"] = [];
  const additions = faces.map(({ name, data }): Addition => {
    const others =
      known.get(name) ?? (existing.get(name) ?? []).map((face) => ({ id: face.id, ...decodeFace(face.data) }));
    known.set(name, others);
    const { vector } = decodeFace(data);
    let square = 0;
    for (let index = 0; index < vector.length; index++) square += vector[index] * vector[index];
    const repeated = others.find((other) => isWithin(vector, other.vector, square * SAME_PHOTO ** 2));
    if (repeated) return { face: repeated.id, added: false };
    const id = lastFace + fresh.length + 1;
    others.push({ id, vector });
    fresh.push({ id, name, data });
    return { face: id, added: true };
  });
  return { additions, fresh };
}

/** The ids to remove from a person who has `held`: all of them, unless some are `wanted`. */
export function planRemoval(name: string, held: readonly number[], wanted?: readonly number[]): number[] {
  if (held.length === 0) throw unknownPerson(name);
  const theirs = new Set(held);
  const missing = wanted?.find((face) => !theirs.has(face));
  if (missing !== undefined) throw new RrnnError("INVALID_ARGUMENT", `"${name}" has no face ${missing}.`);
  return [...new Set(wanted ?? held)];
}
