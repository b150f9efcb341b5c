import { inlineKernel, packageBuild } from "../../tsup.base";

export default async () =>
  packageBuild({
    entry: ["src/index.ts"],
    define: {
      PLAIN_KERNELS: await inlineKernel("assembly/kernels.ts"),
      RELAXED_KERNELS: await inlineKernel("assembly/kernels.ts", ["relaxed-simd"]),
    },
  });
