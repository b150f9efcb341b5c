// Where training starts: a network whose hidden state is its input, turned, and whose decoder turns it back.
// So an untrained RRNN matches about as well as centred features do, and training only has to improve on that.

import type { Random } from "../shared/random";
import type { Weights } from "../training/types";
import { type RrnnSettings, weightShapes } from "./model";
import { meanVector, type Vector } from "./vectors";

/** Scaled training values stay within this, short of tanh's ends. */
const REACH = 0.9;
/** The size of W and G, against one that would keep a vector's length. */
const SMALL_GAIN = 0.1;

/** One scale for all dimensions, which keeps the ratios of distances. */
export function fitScaling(vectors: readonly Vector[]): Weights {
  const center = meanVector(vectors);
  let widest = 0;
  for (const vector of vectors) {
    for (let index = 0; index < center.length; index++) {
      widest = Math.max(widest, Math.abs(vector[index] - center[index]));
    }
  }
  const shape = [center.length];
  const scale = new Float32Array(center.length).fill(widest > 0 ? REACH / widest : 1);
  return { center: { shape, data: center }, scale: { shape, data: scale } };
}

/** Orthonormal columns, from rounds of rotations of random pairs of rows. QR would take minutes at the paper's size. */
function orthonormalColumns(rows: number, columns: number, random: Random): Float32Array {
  const matrix = new Float32Array(rows * columns);
  for (let index = 0; index < columns; index++) matrix[index * columns + index] = 1;
  const indices = Array.from({ length: rows }, (_, row) => row);
  for (let round = 0; round < Math.log2(rows) + 2; round++) {
    const order = random.shuffle(indices);
    for (let pair = 0; pair + 1 < rows; pair += 2) {
      const first = order[pair] * columns;
      const second = order[pair + 1] * columns;
      for (let column = 0; column < columns; column++) {
        const a = matrix[first + column];
        const b = matrix[second + column];
        matrix[first + column] = (a + b) * Math.SQRT1_2;
        matrix[second + column] = (a - b) * Math.SQRT1_2;
      }
    }
  }
  return matrix;
}

function transposed(matrix: Float32Array, rows: number, columns: number): Float32Array {
  const result = new Float32Array(matrix.length);
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) result[column * rows + row] = matrix[row * columns + column];
  }
  return result;
}

export function initialWeights(settings: RrnnSettings, random: Random): Weights {
  const { inputs, hidden } = settings;
  const [long, short] = [Math.max(inputs, hidden), Math.min(inputs, hidden)];
  const tall = orthonormalColumns(long, short, random);
  const wide = transposed(tall, long, short);
  const turns: Record<string, Float32Array> = hidden >= inputs ? { U: tall, V: wide } : { U: wide, V: tall };
  const bound = SMALL_GAIN * Math.sqrt(3 / hidden);
  const smallOrZero = ([rows, columns]: number[]): Float32Array => {
    if (columns === undefined) return new Float32Array(rows);
    const data = new Float32Array(rows * columns);
    for (let index = 0; index < data.length; index++) data[index] = (2 * random.next() - 1) * bound;
    return data;
  };
  const { center: _center, scale: _scale, ...shapes } = weightShapes(settings);
  return Object.fromEntries(
    Object.entries(shapes).map(([name, shape]) => [name, { shape, data: turns[name] ?? smallOrZero(shape) }]),
  );
}
