import { readFileSync } from "node:fs";
import { packageBuild } from "../../tsup.base";

/** Compiles the scan kernel. It is inlined, so that no bundler or server has a .wasm file to find. */
async function compileKernel(): Promise<string> {
  const { compileString } = await import("assemblyscript/asc");
  const { error, stderr, binary } = await compileString(readFileSync("assembly/scan.ts", "utf8"), {
    optimizeLevel: 3,
    enable: ["simd"],
    runtime: "stub",
    noAssert: true,
    importMemory: true,
    noExportMemory: true,
  });
  if (error || !binary) throw new Error(`assembly/scan.ts does not compile:\n${stderr}`);
  return Buffer.from(binary).toString("base64");
}

export default async () =>
  packageBuild({
    entry: ["src/index.ts", "src/conformance.ts"],
    define: { SCAN_KERNEL: JSON.stringify(await compileKernel()) },
  });
