// Whether a face is one that its person already has. Distances are shares of the base vector's length.

import { decodeFace, type FaceData } from "../gallery/face-data";

/** Backends that compute in floats differ in the last digits. One that rounds to 8 bits is another pipeline. */
const SAME_PIPELINE = 0.005;
/** Another pipeline crops, levels or rounds the photo otherwise, which moves it as far as to the next shot of a burst. */
const OTHER_PIPELINE = 0.2;
/** Dark photos move further still, so only a file of the same name is allowed that far. */
const SAME_FILE = 0.4;

/** A face that is decoded only if there is another to compare it with, which most of a bulk load never has. */
export interface KnownFace {
  id: number;
  data: Uint8Array;
  decoded?: FaceData;
}

function decoded(face: KnownFace): FaceData {
  face.decoded ??= decodeFace(face.data);
  return face.decoded;
}

function toleranceFor(face: FaceData, stored: FaceData): number {
  if (face.pipeline === undefined || face.pipeline === stored.pipeline) return SAME_PIPELINE;
  return face.source && face.source.normalize() === stored.source?.normalize() ? SAME_FILE : OTHER_PIPELINE;
}

/** The nearest of `others` that is from the same photo as `face`. */
export function findRepeated(face: KnownFace, others: readonly KnownFace[]): KnownFace | undefined {
  if (others.length === 0) return undefined;
  const { vector } = decoded(face);
  const square = vector.reduce((sum, value) => sum + value * value, 0);
  let nearest: KnownFace | undefined;
  let least = Number.POSITIVE_INFINITY;
  for (const other of others) {
    const theirs = decoded(other).vector;
    const limit = Math.min(least, square * toleranceFor(decoded(face), decoded(other)) ** 2);
    let sum = 0;
    for (let index = 0; index < vector.length && sum <= limit; index++) sum += (vector[index] - theirs[index]) ** 2;
    if (sum <= limit) [nearest, least] = [other, sum];
  }
  return nearest;
}
