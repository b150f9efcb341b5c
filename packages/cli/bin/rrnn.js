#!/usr/bin/env node
// Committed, because npm links a package's commands at install time, before dist/ is built.

// Photos are decoded on libuv's pool, which has four threads unless it is told otherwise before its first use.
// That is why this folder is CommonJS: loading an ES module would be that first use.
process.env.UV_THREADPOOL_SIZE ??= String(Math.max(4, require("node:os").availableParallelism()));

import("../dist/index.js").then(async ({ main }) => {
  process.exitCode = await main(process.argv.slice(2));
});
