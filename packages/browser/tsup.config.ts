import { copyFileSync, mkdirSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { Options } from "tsup";
import { packageBuild } from "../../tsup.base";

const WASM = "tfjs-backend-wasm-simd.wasm";

/** Bundlers find a file only by a relative URL, so tfjs's binary has to lie in this package. */
async function copyWasm(): Promise<void> {
  const { resolve } = createRequire(join(process.cwd(), "package.json"));
  mkdirSync("dist", { recursive: true });
  copyFileSync(resolve(`@tensorflow/tfjs-backend-wasm/dist/${WASM}`), join("dist", WASM));
}

/**
 * One file with no imports, as development servers do not prepare the dependencies of a package's worker. It holds the
 * code of @rrnn/models and reads the installed weights, so package.json names that package's exact version.
 */
const worker: Options = {
  entry: ["src/worker.ts"],
  outDir: "dist/worker",
  format: "esm",
  platform: "browser",
  target: "es2025",
  noExternal: [/./],
  splitting: false,
  minify: true,
  define: {
    // The page tells it where each file is. A bundler must not look for them beside the worker.
    "import.meta.url": "self.location.href",
    // tfjs asks whether this exists, and in a module webpack says so wrongly.
    __filename: "undefined",
  },
};

/** Half the size, without what is loaded on demand: the GPU backends, and the readers of other kinds of model. */
const lightWorker: Options = {
  ...worker,
  entry: { "light-worker": "src/worker.ts" },
  esbuildPlugins: [
    {
      name: "leave-out",
      setup(build) {
        build.onResolve({ filter: /./ }, ({ kind, path }) =>
          kind === "dynamic-import" && !path.endsWith("-wasm") ? { path, namespace: "left-out" } : undefined,
        );
        build.onLoad({ filter: /./, namespace: "left-out" }, () => ({ contents: "" }));
      },
    },
  ],
};

export default [
  packageBuild({ entry: ["src/index.ts"], shims: true, clean: ["!worker/**"], onSuccess: copyWasm }),
  worker,
  lightWorker,
];
