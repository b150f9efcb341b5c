// Installs with their scripts allowed to run, as the manual gives them.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, it } from "vitest";
import { ROOT } from "../../scripts/release/workspaces";
import { createProject, install, namesByCommand, PARTY, rrnn, run, tarballs, writePhotos } from "./support";

it("names the people with only @rrnn/node and what it needs", async () => {
  const app = createProject("library", "app");
  await writePhotos(app);
  await install(app, ...tarballs("@rrnn/node"));
  expect(JSON.parse((await run(app, process.execPath, "esm.mjs", "onnx")).stdout)).toEqual(PARTY);
});

it("gives the command and the library from the git URL of the last commit", async () => {
  const app = createProject("git", "app");
  await writePhotos(app);
  await install(app, `git+${pathToFileURL(ROOT)}`);
  expect(existsSync(join(app, "node_modules/@rrnn"))).toBe(false);

  expect(await namesByCommand(app, "people.db")).toEqual(PARTY);
  const [{ checks }] = await rrnn(app, "doctor");
  expect(checks).toContainEqual({ name: "backend onnx", status: "ok", detail: "in use" });
  for (const load of ['import("rrnn")', 'Promise.resolve(require("rrnn"))']) {
    const script = `${load}.then(require("./job.cjs")).then((names) => console.log(JSON.stringify(names)))`;
    expect(JSON.parse((await run(app, process.execPath, "--eval", script)).stdout)).toEqual(PARTY);
  }
});
