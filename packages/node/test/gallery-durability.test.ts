import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync } from "node:fs";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { createRandom } from "@rrnn/core/contracts";
import { openGallery } from "@rrnn/node";
import Database from "libsql";
import { expect, test } from "vitest";
import { scratchFolder } from "../../../test/support/files";
import { FACES_EACH, facesOf, model } from "./gallery/people.mjs";

const KILLS = Number(process.env.RRNN_KILLS ?? 6);
const WRITER = fileURLToPath(new URL("gallery/writer.mjs", import.meta.url));
const scratch = scratchFolder();

function startWriter(path: string, first: number, count: number, prefix: string[] = []) {
  const [command, ...rest] = [...prefix, process.execPath, WRITER, path, `${first}`, `${count}`];
  const child = spawn(command, rest, { stdio: ["ignore", "pipe", "inherit"] });
  const started = once(child.stdout, "readable");
  const lines = Promise.all([text(child.stdout), once(child, "close")]).then(([out]) => out.split("\n").slice(1, -1));
  return { child, started, lines };
}

/** Everyone acknowledged is there, nobody is there in part, and SQLite finds no fault. */
async function expectIntact(path: string, acknowledged: string[]) {
  const gallery = await openGallery(path);
  const people = await gallery.list();
  const names = new Set(people.map(({ name }) => name));
  expect(acknowledged.filter((name) => !names.has(name))).toEqual([]);
  expect(people.filter(({ faces }) => faces !== FACES_EACH)).toEqual([]);
  expect(await gallery.info()).toMatchObject({ people: people.length, faces: people.length * FACES_EACH });
  const faces = acknowledged.flatMap((name) => facesOf(Number(name)));
  const found = await gallery.search(
    model,
    faces.map(({ vector }) => vector),
  );
  expect(faces.filter(({ name }, at) => found[at][0].name !== name || found[at][0].distance > 0.05)).toEqual([]);
  await gallery.close();
  expect(new Database(path).prepare("PRAGMA integrity_check").raw().all()).toEqual([["ok"]]);
}

test(`${KILLS} kills at random moments lose no acknowledged face`, { timeout: 60_000 + KILLS * 10_000 }, async () => {
  const random = createRandom(5);
  const path = scratch.path("killed.db");
  const acknowledged: string[] = [];
  let midTransaction = 0;
  for (let kill = 0; kill < KILLS; kill++) {
    const { child, started, lines } = startWriter(path, kill * 10_000, 10_000);
    await started;
    await sleep(random.next() * 200);
    child.kill("SIGKILL");
    const names = await lines;
    expect(child.signalCode).toBe("SIGKILL");
    if (existsSync(`${path}-journal`)) midTransaction++;
    acknowledged.push(...names);
    // Every other time, it is the next writer that finds the journal.
    if (kill % 2 === 0) await (await openGallery(path)).close();
  }
  acknowledged.push(...(await startWriter(path, -5, 5).lines));
  await expectIntact(path, acknowledged);
  if (process.env.RRNN_KILLS)
    console.log(`${midTransaction} kills left a journal; ${acknowledged.length * FACES_EACH} faces checked`);
});

test("four writing processes lose nothing, while a reader follows them", async () => {
  const path = scratch.path("shared.db");
  // Their ranges overlap, so they also race to add the same faces.
  const writers = [0, 1, 2, 3].map((writer) => startWriter(path, writer * 70, 100));
  const reader = await openGallery(path);
  let running = true;
  const output = Promise.all(writers.map(({ lines }) => lines)).finally(() => (running = false));
  while (running) await Promise.all([reader.search(model, [facesOf(0)[0].vector]), sleep(20)]);
  const acknowledged = (await output).flat();
  expect(acknowledged).toHaveLength(400);
  const names = [...new Set(acknowledged)];
  const seen = await reader.search(
    model,
    names.map((name) => facesOf(Number(name))[7].vector),
  );
  expect(seen.map(([{ name }]) => name)).toEqual(names);
  await reader.close();
  await expectIntact(path, names);
});

test.skipIf(process.platform === "win32")("a file that cannot grow gives an error and loses nothing", async () => {
  const path = scratch.path("limited.db");
  const lines = await startWriter(path, 0, 10_000, ["sh", "-c", 'ulimit -f 600 && exec "$@"', "sh"]).lines;
  expect(lines.pop()).toMatch(/STORE_FULL|FILE_UNWRITABLE/);
  expect(lines.length).toBeGreaterThan(10);
  await expectIntact(path, [...lines, ...(await startWriter(path, 20_000, 2).lines)]);
});

// A real full disk: a small file system that only the writer sees. That needs Linux with user namespaces.
const onSmallDisk = (script: string) => [
  "unshare",
  "-rm",
  "sh",
  "-c",
  `mount -t tmpfs -o size=500k tmpfs "$0" && ${script}`,
  scratch.path("disk"),
];
mkdirSync(scratch.path("disk"));
const canMount = spawnSync("unshare", onSmallDisk("true").slice(1)).status === 0;

test.skipIf(!canMount)("a full disk gives STORE_FULL and loses nothing", async () => {
  const prefix = onSmallDisk('"$@" && cp "$0"/* "$0"/..');
  const lines = await startWriter(scratch.path("disk", "full.db"), 0, 10_000, prefix).lines;
  expect(lines.pop()).toBe("STORE_FULL");
  expect(lines.length).toBeGreaterThan(10);
  const path = scratch.path("full.db");
  await expectIntact(path, [...lines, ...(await startWriter(path, 20_000, 2).lines)]);
});
