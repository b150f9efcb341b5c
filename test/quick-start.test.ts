import { execFile } from "node:child_process";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import sharp from "sharp";
import { expect, it } from "vitest";
import { scratchFolder } from "./support/files";

const scratch = scratchFolder();

// Model-labelled from the pictures: the middle person of sample3 is in sample1 too, and nobody of it is in 4, 5 or 6.
it("the quick start names the person who recurs, and no stranger", async () => {
  const tsx = createRequire(import.meta.url).resolve("tsx/cli");
  const main = fileURLToPath(new URL("../examples/quick-start/main.ts", import.meta.url));
  const { stdout } = await promisify(execFile)(process.execPath, [tsx, main], { cwd: scratch.root });
  expect(stdout.match(/^Enrolled/gm)).toHaveLength(3);
  expect(stdout).toContain("sample1.jpg: Person B, unknown, unknown\n");
  expect(stdout.match(/^sample[456]\.jpg: (unknown(, )?)+$/gm)).toHaveLength(3);
  expect(await sharp(scratch.path("out/quick-start/sample1.jpg")).metadata()).toMatchObject({ width: 1920 });
});
