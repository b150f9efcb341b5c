// Runs the snippets of the documentation, and of the first release's manual. packages/browser runs the `js` ones.

import { execFile } from "node:child_process";
import { cpSync, existsSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, expect, test } from "vitest";
import { createProgram } from "../packages/cli/src/main";
import { ROOT } from "../scripts/release/workspaces";
import { scratchFolder } from "./support/files";
import { hasFfmpeg, writeManualFiles } from "./support/manual";
import { blocksOf, docComments, pages, releasedManual } from "./support/pages";

const run = promisify(execFile);
const scratch = scratchFolder().root;
const files = join(scratch, "files");

beforeAll(() => writeManualFiles(files));

for (const [index, { title, code }] of blocksOf("ts", [...pages, ...docComments, ...releasedManual]).entries()) {
  const runnable = hasFfmpeg || !code.includes(".mp4");
  test.runIf(runnable)(title, async () => {
    const cwd = join(scratch, String(index));
    cpSync(files, cwd, { recursive: true });
    symlinkSync(join(ROOT, "node_modules"), join(cwd, "node_modules"), "junction");
    writeFileSync(join(cwd, "snippet.mts"), code);
    const { stdout } = await run(process.execPath, ["snippet.mts"], { cwd });
    expect(stdout).not.toMatch(/undefined|NaN/);
  });
}

/** Parses a command line as `rrnn` does, with each command's work left out. */
async function parse(line: string) {
  const idle = (command) => {
    if (command.commands.length === 0) command.action(() => {});
    command.commands.forEach(idle);
    return command;
  };
  const words = line.match(/'[^']*'|\S+/g).map((word) => word.replaceAll("'", ""));
  await idle(createProgram(words)).parseAsync(words, { from: "user" });
}

const shell = blocksOf("sh", pages).map(({ code }) => code.replace(/ #.*/g, ""));
const commands = shell.flatMap((code) => code.match(/(?<=(?:^|^npx |\| )rrnn )[^|>\n]+/gm) ?? []);

test.each([...new Set(commands.map((line) => line.trim()))])("the command takes `rrnn %s`", async (line) => {
  await expect(parse(line)).resolves.toBeUndefined();
});

test("every script that a page runs is there", () => {
  const scripts = shell.flatMap((code) => code.match(/\b(examples|scripts|bench)\/[\w/.-]+/g) ?? []);
  expect(scripts.filter((file) => !existsSync(join(ROOT, file)))).toEqual([]);
});

test("every block of JSON is valid", () => {
  const lines = blocksOf("jsonl", pages).flatMap(({ code }) => code.trim().split("\n"));
  for (const text of [...blocksOf("json", pages).map(({ code }) => code), ...lines])
    expect(JSON.parse(text)).toBeTypeOf("object");
});

/** The anchors that GitHub gives a page's headings. */
const anchorsOf = (text: string) =>
  (text.replace(/^```.*?^```/gms, "").match(/(?<=^#+ ).+/gm) ?? []).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );

test("every link leads to a file, and to a heading if it names one", () => {
  const anchors = new Map(pages.map(({ page, text }) => [join(page), anchorsOf(text)]));
  const broken = pages.flatMap(({ page, text }) =>
    [...text.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : join(page);
      const leads = anchor ? anchors.get(target)?.includes(anchor) : existsSync(join(ROOT, target));
      return leads ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});
