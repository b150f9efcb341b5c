import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { createProject, install, run, tarballs } from "./support";

// Leaving out peers shows that the last three do not need tfjs either.
it.each([
  ["core", "@tensorflow/tfjs-backend-cpu@4", { lossFell: true, features: 8 }],
  ["filter-match", "--omit=peer", ["person 7", "person 7"]],
  ["align-rotate", "--omit=peer", { size: 32, eye: 255, corner: 0 }],
  ["datasets", "--omit=peer", [0.5, 1]],
])("@rrnn/%s works alone, with no native module or weights", async (name, extra, expected) => {
  const app = createProject(name, "parts");
  await install(app, extra, ...tarballs(`@rrnn/${name}`));
  const files = readdirSync(join(app, "node_modules"), { recursive: true, encoding: "utf8" });
  expect(files.filter((file) => /\w\.(node|bin|safetensors)$/.test(file))).toEqual([]);
  expect(JSON.parse((await run(app, process.execPath, "--no-addons", `${name}.mjs`)).stdout)).toEqual(expected);
});
