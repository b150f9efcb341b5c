import { RrnnError } from "../errors";
import { allFinite } from "../training/checks";

/** A feature vector: a Float32Array, or any array of numbers. */
export type Vector = ArrayLike<number>;

/** `what` names it in the error. */
export function checkVector(vector: Vector, length: number, what: string): void {
  if (typeof vector?.length !== "number" || vector.length === 0) {
    throw new RrnnError("INVALID_VECTOR", `${what} is not a vector of numbers.`);
  }
  if (vector.length !== length) {
    throw new RrnnError("SHAPE_MISMATCH", `${what} has ${vector.length} values, but ${length} are needed.`);
  }
  if (!allFinite(vector)) throw new RrnnError("INVALID_VECTOR", `${what} holds a value that is not a finite number.`);
}

export function meanVector(vectors: readonly Vector[]): Float32Array {
  const sum = new Float64Array(vectors[0].length);
  for (const vector of vectors) for (let index = 0; index < sum.length; index++) sum[index] += vector[index];
  return new Float32Array(sum.map((total) => total / vectors.length));
}

/** The rows of a matrix, as copies. */
export function rowsOf(matrix: Float32Array, width: number, count: number): Float32Array[] {
  return Array.from({ length: count }, (_, row) => matrix.slice(row * width, (row + 1) * width));
}
