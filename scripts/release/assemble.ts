// Fills the root package's dist/, for `npm install` from a git URL.
//
// npm installs only the root package from git, and would look for its @rrnn dependencies in the registry. So the root
// carries them, as they would be published, in dist/node_modules. There they find each other, their workers and their
// weights as in any install, and find third-party packages among the root's own dependencies.

import { cpSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pack, ROOT, withDependencies } from "./workspaces";

const dist = join(ROOT, "dist");
rmSync(dist, { recursive: true, force: true });

const workspaces = withDependencies(["@rrnn/cli"]);
const contents = new Map(pack(workspaces).map(({ name, files }) => [name, files]));
for (const { name, folder } of workspaces) {
  for (const { path } of contents.get(name) ?? []) cpSync(join(folder, path), join(dist, "node_modules", name, path));
}

for (const file of ["index.js", "index.d.ts", "index.d.cts"]) {
  writeFileSync(join(dist, file), 'export * from "@rrnn/node";\n');
}
writeFileSync(join(dist, "index.cjs"), 'module.exports = require("@rrnn/node");\n');
