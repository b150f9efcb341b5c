import "@tensorflow/tfjs-backend-cpu";
import "@tensorflow/tfjs-backend-wasm";
import { type Backend, type Computation, createTfjsBackend } from "@rrnn/core";
import { checkConformance, conformanceCases } from "@rrnn/core/conformance";
import * as tf from "@tensorflow/tfjs-core";
import { describe, expect, test } from "vitest";

const wasm = await createTfjsBackend("wasm");
const cpu = await createTfjsBackend("cpu");

async function evaluate(backend: Backend, expression: () => tf.Tensor) {
  const program = await backend.compile({ name: "test", inputs: {}, step: () => ({ outputs: { y: expression() } }) });
  return (await program.run({})).y;
}

describe.each([wasm, cpu])("conformance on $name", (backend) => {
  test.each(conformanceCases())("$name", ({ run }) => run(backend));
});

describe("the conformance suite", () => {
  const failures = async (change: (computation: Computation) => Computation) => {
    const results = await checkConformance({ ...wasm, compile: (computation) => wasm.compile(change(computation)) });
    return results.filter(({ failure }) => failure).map(({ name }) => name);
  };

  test("fails a backend whose numbers are slightly off", async () => {
    const failed = await failures((computation) => ({
      ...computation,
      step(inputs, weights) {
        const result = computation.step(inputs, weights);
        const { y } = result.outputs;
        return y ? { outputs: { y: tf.add(tf.mul(tf.cast(y, "float32"), 1.0005), 0.002) } } : result;
      },
    }));
    expect(failed).toEqual(expect.arrayContaining(["tanh", "conv2d, same", "gather", "matMul A' B, 2 columns"]));
  });

  test("fails a backend that leaks", async () => {
    const failed = await failures((computation) => {
      tf.engine().makeTensor(new Float32Array(1), [1], "float32", tf.findBackend("cpu"));
      return computation;
    });
    expect(failed).toHaveLength(conformanceCases().length);
  });
});

test("the app's backend, tensors and kernels stay as they were", async () => {
  await tf.setBackend("cpu");
  const mine = tf.tensor1d([1, 2]);
  const kernel = tf.getKernel("BatchMatMul", "wasm");
  const backend = await createTfjsBackend("wasm");
  let inside = "";
  const running = evaluate(backend, () => {
    inside = tf.getBackend();
    return tf.scalar(1);
  });
  await running;
  expect([inside, tf.getBackend()]).toEqual(["wasm", "cpu"]);
  expect(tf.getKernel("BatchMatMul", "wasm")).toBe(kernel);
  expect(tf.add(mine, 1).arraySync()).toEqual([2, 3]);
});

test("a state made inside the app's tidy outlives it", async () => {
  const states: ReturnType<Backend["createState"]>[] = [];
  tf.tidy(() => void states.push(wasm.createState({ w: { shape: [1], data: Float32Array.of(3) } })));
  expect([...(await states[0].read()).w.data]).toEqual([3]);
});

test("a backend that is absent or cannot start is named, with the reason", async () => {
  await expect(createTfjsBackend("webgl")).rejects.toThrow(/No tfjs backend "webgl"/);
  tf.registerBackend("broken", () => Promise.reject(new Error("no adapter")), -1);
  await expect(createTfjsBackend("broken")).rejects.toThrow(/"broken" could not start: no adapter/);
});

test("a state of another backend is refused", async () => {
  const computation = { name: "mixed", inputs: {}, state: cpu.createState({}), step: () => ({ outputs: {} }) };
  await expect(wasm.compile(computation)).rejects.toThrow(/not made by the wasm backend/);
});

test("a tensor too large for WASM is refused, and the backend still works", async () => {
  for (const size of [1_073_700_000, 1_200_000_000]) {
    await expect(evaluate(wasm, () => tf.fill([size], 1))).rejects.toMatchObject({ code: "LIMIT_EXCEEDED" });
  }
  expect([...(await evaluate(wasm, () => tf.add(1, 2))).data]).toEqual([3]);
});
