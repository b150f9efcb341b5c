import { defineConfig } from "vitest/config";

// These checks install from the registry, so they are not part of `npm test`.
export default defineConfig({
  test: {
    include: ["test/release/*.check.ts"],
    globalSetup: "test/release/setup.ts",
    // They share one installed app.
    fileParallelism: false,
    testTimeout: 900_000,
    hookTimeout: 900_000,
    reporters: "verbose",
  },
});
