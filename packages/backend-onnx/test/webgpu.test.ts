// A GPU provider on Chromium's software Vulkan driver. It also covers state that is updated by copying.

import { existsSync } from "node:fs";
import { createOnnxBackend } from "@rrnn/backend-onnx";
import { conformanceCases } from "@rrnn/core/conformance";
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
  },
);
