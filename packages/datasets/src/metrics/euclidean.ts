import { RrnnError } from "@rrnn/core/errors";

export function euclidean(a: ArrayLike<number>, b: ArrayLike<number>): number {
  if (a.length !== b.length) {
    throw new RrnnError("SHAPE_MISMATCH", `Cannot compare vectors of ${a.length} and ${b.length} values.`);
  }
  let sum = 0;
  for (let index = 0; index < a.length; index++) {
    const difference = a[index] - b[index];
    sum += difference * difference;
  }
  return Math.sqrt(sum);
}
