import { readFileSync } from "node:fs";
import { packageBuild } from "../../tsup.base";

/** The kernels are inlined, so that no bundler or server has a .wasm file to find. */
async function compileKernels(enable: string[]): Promise<string> {
  const { compileString } = await import("assemblyscript/asc");
  const { error, stderr, binary } = await compileString(readFileSync("assembly/kernels.ts", "utf8"), {
    optimizeLevel: 3,
    enable,
    runtime: "stub",
    noAssert: true,
    importMemory: true,
    noExportMemory: true,
  });
  if (error || !binary) throw new Error(`assembly/kernels.ts does not compile:\n${stderr}`);
  return JSON.stringify(Buffer.from(binary).toString("base64"));
}

export default async () =>
  packageBuild({
    entry: ["src/index.ts"],
    define: {
      PLAIN_KERNELS: await compileKernels(["simd"]),
      RELAXED_KERNELS: await compileKernels(["simd", "relaxed-simd"]),
    },
  });
