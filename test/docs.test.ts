// Runs every `ts` snippet of the manual, each in a folder with the files that the manual's examples name.

import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { transform } from "esbuild";
import { beforeAll, expect, test } from "vitest";
import { hasProgram } from "./support/data";
import { groupPhoto, portrait } from "./support/faces";
import { scratchFolder } from "./support/files";

const run = promisify(execFile);
const root = resolve(import.meta.dirname, "..");
const within = (folder) => readdirSync(join(root, folder)).map((name) => join(folder, name));
const pages = [".", "docs", ...within("packages"), ...within("examples")]
  .flatMap(within)
  .filter((file) => file.endsWith(".md"));
const textOf = (page) => readFileSync(join(root, page), "utf8");
const snippets = pages.flatMap((page) =>
  [...textOf(page).matchAll(/^```ts\n(.*?)^```/gms)].map(([, code], index) => ({ page, number: index + 1, code })),
);
const hasFfmpeg = hasProgram("ffmpeg");
const scratch = scratchFolder().root;
const files = join(scratch, "files");

beforeAll(async () => {
  const save = (photo, path) => {
    mkdirSync(dirname(join(files, path)), { recursive: true });
    return photo.toFile(join(files, path));
  };
  await save(await portrait(0), "ada-1.jpg");
  await save((await portrait(0)).rotate(12), "ada-2.jpg");
  for (const path of ["party.jpg", "album/party.jpg"]) await save(groupPhoto(), path);
  for (const [person, name] of ["Ada", "B", "C"].entries()) await save(await portrait(person), `people/${name}/1.jpg`);
  if (hasFfmpeg)
    await run("ffmpeg", ["-loop", "1", "-i", "party.jpg", "-t", "2", "-r", "5", "clip.mp4"], { cwd: files });
});

for (const [index, { page, number, code }] of snippets.entries()) {
  const runnable = hasFfmpeg || !code.includes(".mp4");
  test.runIf(runnable)(`${page}, snippet ${number}`, async () => {
    const cwd = join(scratch, String(index));
    cpSync(files, cwd, { recursive: true });
    symlinkSync(join(root, "node_modules"), join(cwd, "node_modules"), "junction");
    writeFileSync(join(cwd, "snippet.mjs"), (await transform(code, { loader: "ts" })).code);
    const { stdout } = await run(process.execPath, ["snippet.mjs"], { cwd });
    expect(stdout).not.toMatch(/undefined|NaN/);
  });
}

test("every link in the manual leads to a file", () => {
  const broken = pages.flatMap((page) =>
    [...textOf(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)]
      .filter(([, target]) => !existsSync(join(root, dirname(page), target)))
      .map(([, target]) => `${page}: ${target}`),
  );
  expect(broken).toEqual([]);
});
