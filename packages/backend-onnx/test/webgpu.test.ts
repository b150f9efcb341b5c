// A GPU provider on Chromium's software Vulkan driver. It also covers state that stays on the device.

import { existsSync } from "node:fs";
import { createOnnxBackend } from "@rrnn/backend-onnx";
import { conformanceCases } from "@rrnn/core/conformance";
import * as tf from "@tensorflow/tfjs-core";
import { beforeAll, describe, expect, test } from "vitest";
import { available } from "../../../test/support/data";

const DRIVER = "/usr/lib/chromium/vk_swiftshader_icd.json";
const hasGpu = ["/dev/dri", "/dev/nvidiactl", "/dev/dxg"].some(existsSync);
const isBuilt = process.platform === "linux" && process.arch === "x64";

describe.skipIf(!isBuilt || !available(existsSync(DRIVER), "Debian's chromium, for its Vulkan driver"))(
  "webgpu",
  () => {
    beforeAll(() => {
      process.env.VK_ICD_FILENAMES = DRIVER;
    });

    test.skipIf(hasGpu)("a software adapter is refused unless it is allowed", async () => {
      await expect(createOnnxBackend({ provider: "webgpu" })).rejects.toThrow(/no GPU device/);
    });

    // Compiling shaders in software is slow, so this takes a sample.
    test("conformance cases on state, products and convolution pass", async () => {
      const backend = await createOnnxBackend({ provider: "webgpu", allowCpu: true });
      expect(backend.name).toBe("onnx-webgpu");
      const sample = conformanceCases().filter(({ name }) =>
        /take effect|in call order|caller|weight update|^conv2d, same$/.test(name),
      );
      expect(sample).toHaveLength(6);
      for (const { run } of sample) await run(backend);
    });

    test("what one program leaves on the device can be read, written and used by another, also once it is gone", async () => {
      const backend = await createOnnxBackend({ provider: "webgpu", allowCpu: true });
      const pair = (...values: number[]) => ({ shape: [2], data: Float32Array.from(values) });
      const state = backend.createState({ a: pair(1, 2), b: pair(10, 20) });
      const compile = () =>
        backend.compile({
          name: "swap",
          inputs: {},
          state,
          step: (_, { a, b }) => ({ outputs: { a }, updates: { a: tf.add(a, b), b: a } }),
        });
      const [first, second] = [await compile(), await compile()];
      await first.run({});
      expect(await second.run({})).toEqual({ a: pair(11, 22) });
      expect(await state.read(["a"])).toEqual({ a: pair(12, 24) });
      state.write({ b: pair(100, 200) });
      await first.run({});
      await first.dispose();
      await second.run({});
      await second.dispose();
      expect(await state.read()).toEqual({ a: pair(124, 248), b: pair(112, 224) });
    });
  },
);
