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

/** A face that is decoded only if there is another to compare it with, which most of a bulk load never has. */
interface Known {
  id: number;
  data: Uint8Array;
  vector?: Float32Array;
}

function vectorOf(face: Known): Float32Array {
  face.vector ??= decodeFace(face.data).vector;
  return face.vector;
}

function findRepeated(face: Known, others: readonly Known[]): Known | undefined {
  if (others.length === 0) return undefined;
  const vector = vectorOf(face);
  let limit = 0;
  for (let index = 0; index < vector.length; index++) limit += (vector[index] * SAME_PHOTO) ** 2;
  return others.find((other) => {
    const theirs = vectorOf(other);
    let sum = 0;
    for (let index = 0; index < vector.length && sum <= limit; index++) sum += (vector[index] - theirs[index]) ** 2;
    return sum <= limit;
  });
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
  const known = new Map<string, Known[]>();
  const fresh: AdditionPlan["fresh"] = [];
  const additions = faces.map(({ name, data }): Addition => {
    const others = known.get(name) ?? (existing.get(name) ?? []).map(({ id, data }) => ({ id, data }));
    known.set(name, others);
    const face = { id: lastFace + fresh.length + 1, data };
    const repeated = findRepeated(face, others);
    if (repeated) return { face: repeated.id, added: false };
    others.push(face);
    fresh.push({ id: face.id, name, data });
    return { face: face.id, added: true };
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
