import { existsSync, readFileSync } from "node:fs";
import { openGallery } from "@rrnn/node";
import sharp from "sharp";
import { expect, test } from "vitest";
import { rrnn } from "../../../test/support/cli";
import { available } from "../../../test/support/data";
import { groupPhoto, portrait } from "../../../test/support/faces";
import { scratchFolder } from "../../../test/support/files";

const scratch = scratchFolder();
const run = (...args: string[]) => rrnn(args, scratch.root);
const inGallery = (gallery: string, ...args: string[]) => run("gallery", ...args, "--gallery", gallery, "--json");

async function make(name: string) {
  const gallery = await openGallery(scratch.path(name));
  await gallery.add({ id: "m", dimensions: 2 }, [
    { name: "Zoë", vector: [1, 2], source: "a.jpg" },
    { name: "Zoë", vector: [3, 4] },
    { name: "Bo", vector: [5, 6] },
  ]);
  await gallery.close();
}

test("list, rename, remove, export and import need no model", async () => {
  await make("a.db");
  expect((await inGallery("a.db", "rename", "Zoe\u0308", "Ada")).status).toBe(0);
  const exported = await inGallery("a.db", "export");
  expect((await inGallery("a.db", "export", "a.jsonl")).lines()).toEqual([{ file: "a.jsonl", people: 2, faces: 3 }]);
  expect(readFileSync(scratch.path("a.jsonl"), "utf8")).toBe(exported.stdout);
  expect((await inGallery("b.db", "import", "a.jsonl")).lines()).toMatchObject([{ added: 3 }]);
  expect((await inGallery("b.db", "remove", "Ada", "--face", "2")).lines()).toEqual([{ name: "Ada", removed: 1 }]);
  expect((await inGallery("b.db", "list", "Ada")).lines()).toEqual([{ name: "Ada", face: 1, source: "a.jpg" }]);
  await inGallery("a.db", "remove", "Bo");
  expect((await inGallery("a.db", "list")).lines()).toEqual([{ name: "Ada", faces: 2 }]);
  expect(await inGallery("a.db", "remove", "Bo")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('no one named "Bo"'),
  });
});

test("a mistyped path leaves no file behind", async () => {
  expect(await inGallery("typo.db", "list")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("FILE_NOT_FOUND"),
  });
  expect((await inGallery("typo.db", "import", "none.jsonl")).status).toBe(1);
  expect(existsSync(scratch.path("typo.db"))).toBe(false);
});

const SERVER = process.env.RRNN_POSTGRES_URL;
test.skipIf(!available(SERVER, "PostgreSQL: run them under scripts/with-postgres.sh"))(
  "a gallery moves to a postgres:// URL",
  async () => {
    const { default: pg } = await import("pg");
    const admin = new pg.Client({ connectionString: SERVER });
    const [url, database] = [new URL(SERVER), `cli_${process.pid}`];
    await admin.connect();
    await admin.query(`CREATE DATABASE ${database}`);
    url.pathname = database;
    try {
      await make("c.db");
      await inGallery("c.db", "export", "c.jsonl");
      await inGallery(url.href, "import", "c.jsonl");
      expect((await inGallery(url.href, "list")).lines()).toEqual([
        { name: "Bo", faces: 1 },
        { name: "Zoë", faces: 2 },
      ]);
    } finally {
      await admin.query(`DROP DATABASE ${database} WITH (FORCE)`);
      await admin.end();
    }
  },
);

test("cluster groups an album past a bad file, and draws a sheet that replaces nothing", async () => {
  scratch.write("album/1.jpg", await groupPhoto().jpeg().toBuffer());
  scratch.write("album/2.jpg", "not a photo");
  scratch.write("album/3.jpg", await (await portrait(1)).flop().jpeg().toBuffer());
  const { status, lines } = await run("cluster", "album", "--sheet", "sheet.png", "--json");
  const [group, bad, single] = lines();
  expect([status, bad.error.code]).toEqual([1, "IMAGE_UNSUPPORTED"]);
  const leftToRight = group.faces.toSorted((a, b) => a.box.x - b.box.x).map(({ cluster }) => cluster);
  expect([leftToRight[1], single.faces[0].cluster, new Set(leftToRight).size]).toEqual([0, 0, 3]);
  expect(await sharp(scratch.path("sheet.png")).metadata()).toMatchObject({ width: 1200, height: 256 });

  const before = readFileSync(scratch.path("album/1.jpg"));
  expect((await run("cluster", "--sheet", "album/1.jpg", "album/3.jpg")).stderr).toContain("exists");
  expect(readFileSync(scratch.path("album/1.jpg")).equals(before)).toBe(true);
});
