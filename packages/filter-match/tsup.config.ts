import { inlineKernel, packageBuild } from "../../tsup.base";

export default async () =>
  packageBuild({
    entry: ["src/index.ts", "src/internal.ts", "src/conformance.ts"],
    define: {
      PLAIN_KERNEL: await inlineKernel("assembly/scan.ts"),
      RELAXED_KERNEL: await inlineKernel("assembly/scan.ts", ["relaxed-simd"]),
    },
  });
