import type { Options } from "tsup";

/** What every package builds: ESM and CJS, with types for each. */
export function packageBuild(options: Options): Options {
  return { format: ["esm", "cjs"], target: "es2022", dts: true, clean: true, ...options };
}
