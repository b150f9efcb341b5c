// Matrices of more than a block are updated apart from the rest of a run, and mostly over their old values.

import { mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createOnnxBackend } from "@rrnn/backend-onnx";
import type { Backend, Computation } from "@rrnn/core";
import * as tf from "@tensorflow/tfjs-core";
import * as fc from "fast-check";
import { expect, test } from "vitest";

/** Two blocks, of 725 and 724 rows. */
const SIDE = 1449;
const backend = await createOnnxBackend({ threads: 1 });

const filled = (rows: number, offset: number) => {
  const data = new Float32Array(rows * SIDE);
  for (let at = 0; at < data.length; at++) data[at] = ((at + offset) % 13) / 4 - 1;
  return { shape: [rows, SIDE], data };
};
const START = { a: filled(SIDE, 0), b: filled(SIDE, 5) };
const [LEFT, RIGHT] = [filled(2, 3), filled(2, 7)];
const INPUTS = { left: LEFT.data, right: RIGHT.data, rate: Float32Array.of(0.5), row: Int32Array.of(0) };

function compile(on: Backend, step: Computation["step"]) {
  const state = on.createState(START);
  const inputs = { left: LEFT, right: RIGHT, rate: { shape: [] }, row: { shape: [1], dtype: "int32" as const } };
  return { state, program: on.compile({ name: "large", inputs, state, step }) };
}

const OPERATIONS = {
  add: (x: number, y: number) => x + y,
  sub: (x: number, y: number) => x - y,
  mul: (x: number, y: number) => x * y,
  maximum: Math.max,
};
const ON_TENSORS = { add: tf.add, sub: tf.sub, mul: tf.mul, maximum: tf.maximum };

test("any mix of two matrices, a product and a scalar gives what a plain loop gives", async () => {
  const line = fc.tuple(
    fc.constantFrom(...(Object.keys(OPERATIONS) as (keyof typeof OPERATIONS)[])),
    fc.nat(),
    fc.nat(),
  );
  const property = fc.asyncProperty(
    fc.array(line, { minLength: 2, maxLength: 4 }),
    fc.boolean(),
    async (lines, shown) => {
      // Each line joins two earlier values. The scalar is never the first of them, so every result is a matrix.
      const evaluate = <T>(values: T[], join: (name: keyof typeof OPERATIONS, x: T, y: T) => T): T[] => {
        for (const [name, x, y] of lines) {
          values.push(join(name, values[1 + (x % (values.length - 1))], values[y % values.length]));
        }
        return values.slice(-2);
      };
      const { state, program } = compile(backend, ({ left, right, rate }, old) => {
        const product = tf.matMul(left, right, true);
        const [a, b] = evaluate([rate, old.a, old.b, product], (name, x, y) => ON_TENSORS[name](x, y));
        return { outputs: { total: tf.sum(shown ? product : left) }, updates: { a, b } };
      });
      for (let run = 0; run < 2; run++) await (await program).run(INPUTS);
      const read = await state.read();
      await (await program).dispose();
      for (let at = SIDE * SIDE - 1; at >= 0; at -= 997) {
        const [row, column] = [Math.floor(at / SIDE), at % SIDE];
        const product = LEFT.data[row] * RIGHT.data[column] + LEFT.data[SIDE + row] * RIGHT.data[SIDE + column];
        const step = (old: number[]) =>
          evaluate([0.5, ...old, product], (name, x, y) => Math.fround(OPERATIONS[name](x, y)));
        const [a, b] = step(step([START.a.data[at], START.b.data[at]]));
        if (read.a.data[at] !== a || read.b.data[at] !== b) expect([read.a.data[at], read.b.data[at]]).toEqual([a, b]);
      }
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 20 });
});

test("a matrix that is a factor of another's update is read before it changes", async () => {
  const { state, program } = compile(backend, ({ rate }, { a, b }) => ({
    outputs: {},
    updates: { a: tf.add(a, rate), b: tf.add(b, tf.matMul(b, a)) },
  }));
  await (await program).run(INPUTS);
  let expected = START.b.data[SIDE * SIDE - 1];
  for (let at = 0; at < SIDE; at++)
    expected += START.b.data[(SIDE - 1) * SIDE + at] * START.a.data[at * SIDE + SIDE - 1];
  expect((await state.read(["b"])).b.data.at(-1)).toBe(expected);
});

test("a run that fails leaves them as they were, though they have a graph of their own", async () => {
  const profile = await mkdtemp(join(tmpdir(), "rrnn-profile-"));
  const { state, program } = compile(
    await createOnnxBackend({ threads: 1, profile }),
    ({ left, rate, row }, { a }) => ({
      outputs: { picked: tf.gather(left, row) },
      updates: { a: tf.add(a, rate) },
    }),
  );
  const run = (await program).run({ ...INPUTS, row: Int32Array.of(9) });
  await expect(run).rejects.toMatchObject({ code: "INVALID_ARGUMENT" });
  await (await program).run(INPUTS);
  expect((await state.read(["a"])).a.data.at(-1)).toBe((START.a.data.at(-1) as number) + 0.5);
  await (await program).dispose();
  expect(await readdir(profile)).toContainEqual(expect.stringMatching(/^large-updates-\d+\.onnx$/));
  await rm(profile, { recursive: true });
});
