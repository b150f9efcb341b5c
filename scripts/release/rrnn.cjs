#!/usr/bin/env node
// The root package's command: the workspace's in a checkout, else the copy that assemble.ts made.

const { existsSync } = require("node:fs");
const { join } = require("node:path");

const cli = ["packages/cli", "dist/node_modules/@rrnn/cli"]
  .map((folder) => join(__dirname, "../..", folder))
  .find((folder) => existsSync(join(folder, "dist")));

if (cli) {
  require(join(cli, "bin/rrnn.js"));
} else {
  console.error(
    "rrnn is not built. In a checkout, run `npm run build`.\n" +
      "From a git URL, npm builds it in the `prepare` script: install it again without --ignore-scripts.",
  );
  process.exitCode = 1;
}
