import type { Backend, TensorData, Tensors } from "@rrnn/core";
import { createRandom } from "@rrnn/core/contracts";

export function noise(shape: number[], seed: number): TensorData {
  const random = createRandom(seed);
  return { shape, data: Float32Array.from({ length: shape.reduce((a, b) => a * b, 1) }, () => random.normal()) };
}

/** Runs `step` once. The values are inputs, so that no backend can fold them away. */
export async function evaluate(backend: Backend, values: Record<string, TensorData>, step: (x: Tensors) => Tensors) {
  const each = <T>(pick: (value: TensorData) => T) =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [name, pick(value)]));
  const inputs = each(({ shape }) => ({ shape }));
  const program = await backend.compile({ name: "test", inputs, step: (tensors) => ({ outputs: step(tensors) }) });
  try {
    return await program.run(each(({ data }) => data));
  } finally {
    await program.dispose();
  }
}

/** The length of the difference, over the length of `expected`. */
export function relativeError(actual: ArrayLike<number>, expected: ArrayLike<number>): number {
  if (actual.length !== expected.length) return Infinity;
  let [difference, size] = [0, 1e-12];
  for (let i = 0; i < expected.length; i++) {
    difference += (actual[i] - expected[i]) ** 2;
    size += expected[i] ** 2;
  }
  return Math.sqrt(difference / size);
}

/** Central differences, in double precision. */
export function finiteDifferences(f: (values: number[]) => number, at: ArrayLike<number>): number[] {
  const values = Array.from(at);
  return values.map((value, i) => {
    const [up, down] = [1e-6, -1e-6].map((step) => {
      values[i] = value + step;
      return f(values);
    });
    values[i] = value;
    return (up - down) / 2e-6;
  });
}

export const dot = (a: ArrayLike<number>, b: ArrayLike<number>) =>
  Array.from(a).reduce((sum, v, i) => sum + v * b[i], 0);
