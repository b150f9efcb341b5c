import { readdirSync, readFileSync } from "node:fs";
import { centreOf, overlapOf, wrapDegrees } from "@rrnn/align-rotate/internal";
import { euclidean } from "@rrnn/core/internal";
import { createGallery } from "@rrnn/filter-match";
import { createRecognizer } from "@rrnn/node";
import sharp from "sharp";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { dataPath, hasData } from "../../../test/support/data";
import { groupPhoto, portrait } from "../../../test/support/faces";

const NAMES = ["A", "B", "C"];
const gallery = createGallery();
let recognizer;

const jpeg = (photo) => photo.jpeg({ quality: 92 }).toBuffer();
const canvas = (width, height) => sharp({ create: { width, height, channels: 3, background: "#888" } });

beforeAll(async () => {
  recognizer = await createRecognizer();
  for (const [person, name] of NAMES.entries())
    await recognizer.enroll(gallery, name, [await jpeg(await portrait(person))]);
});
afterAll(() => recognizer.close());

test("faces that point different ways in one photo each get their roll, place and name", async () => {
  const turns = [100, 180, 305];
  const upright = await Promise.all(
    NAMES.map(async (_, at) => (await recognizer.detect(await jpeg(await portrait(at))))[0]),
  );
  const tiles = await Promise.all(
    turns.map(async (turn, at) => {
      const { data, info } = await (await portrait(at))
        .rotate(turn, { background: "#888" })
        .png()
        .toBuffer({ resolveWithObject: true });
      return { input: data, left: 200 + 380 * at - (info.width >> 1), top: 300 - (info.height >> 1) };
    }),
  );
  const faces = await recognizer.identify(gallery, await jpeg(canvas(1160, 600).composite(tiles)));
  faces.sort((a, b) => a.box.x - b.box.x);
  expect(faces.map(({ name }) => name)).toEqual(NAMES);
  for (const [at, { roll, box }] of faces.entries()) {
    expect(Math.abs(wrapDegrees(roll - turns[at] - upright[at].roll))).toBeLessThan(6);
    expect(Math.hypot(centreOf(box).x - 200 - 380 * at, centreOf(box).y - 300)).toBeLessThan(45);
  }
});

test("a small face and a large one in a 12-megapixel photo are each named once", async () => {
  const sized = async (person, side) => (await portrait(person)).resize(side).png().toBuffer();
  const photo = canvas(4000, 3000).composite([
    { input: await sized(0, 125), left: 1300, top: 2600 },
    { input: await sized(1, 2200), left: 1700, top: 100 },
  ]);
  expect((await recognizer.identify(gallery, await jpeg(photo))).map(({ name }) => name)).toEqual(["B", "A"]);
});

test("a face that fills the frame and is cut by its edge is found, with a box inside the photo", async () => {
  const [{ box }] = await recognizer.detect(await jpeg(await portrait(1)));
  const region = { left: box.x + 0.15 * box.width, top: box.y, width: 0.85 * box.width, height: box.height };
  const rounded = Object.fromEntries(Object.entries(region).map(([key, value]) => [key, Math.round(value)]));
  const faces = await recognizer.detect(await jpeg((await portrait(1)).extract(rounded)));
  expect(faces).toHaveLength(1);
  expect(faces[0].box.x).toBeGreaterThanOrEqual(0);
  expect(faces[0].box.x + faces[0].box.width).toBeLessThanOrEqual(rounded.width);
});

test("blur and small size lower the quality, and a mirror flips the yaw", async () => {
  const changed = async (change) => (await recognizer.detect(await jpeg(change(await portrait(0)))))[0];
  const plain = await changed((photo) => photo);
  expect((await changed((photo) => photo.blur(3))).quality).toBeLessThan(0.7 * plain.quality);
  expect((await changed((photo) => photo.resize(80))).quality).toBeLessThan(0.7 * plain.quality);
  expect(Math.abs((await changed((photo) => photo.flop())).yaw + plain.yaw)).toBeLessThan(12);
});

test("WASM and ONNX Runtime give the same faces and names, and embeddings within 0.2", async () => {
  const wasm = await createRecognizer({ backend: "wasm" });
  try {
    const photo = await jpeg(groupPhoto());
    const [ours, theirs] = [await recognizer.embed(photo), await wasm.embed(photo)];
    expect(theirs).toHaveLength(3);
    for (const [at, face] of ours.entries()) {
      expect(overlapOf(face.box, theirs[at].box)).toBeGreaterThan(0.99);
      expect(euclidean(face.embedding, theirs[at].embedding)).toBeLessThan(0.2);
    }
    const names = async (which) => (await which.identify(gallery, photo)).map(({ name }) => name);
    expect(await names(wasm)).toEqual(await names(recognizer));
    expect((await names(wasm)).sort()).toEqual(NAMES);
    const again = await wasm.enroll(gallery, NAMES[0], [await jpeg(await portrait(0))]);
    expect(again.photos.map(({ status }) => status)).toEqual(["duplicate"]);
  } finally {
    await wasm.close();
  }
});

describe.skipIf(!hasData("groups", "orl"))("on research photos", () => {
  test("all 18 marked faces of the group photos are found, once each", async () => {
    const matches = [];
    for (const image of readFileSync(dataPath("groups", "boxes.xml"), "utf8").split("<image ").slice(1)) {
      const faces = await recognizer.detect(dataPath("groups", image.match(/file='(.*?)'/)[1]));
      for (const marked of image.matchAll(/top='(\d+)' left='(\d+)' width='(\d+)' height='(\d+)'/g)) {
        const [y, x, width, height] = marked.slice(1).map(Number);
        matches.push(faces.filter(({ box }) => overlapOf(box, { x, y, width, height }) > 0.4).length);
      }
    }
    expect(matches).toEqual(Array(18).fill(1));
  });

  test("each of the 30 tight grey ORL crops gives one upright face", async () => {
    const files = readdirSync(dataPath("orl"), { recursive: true }).filter((file) => file.endsWith(".pgm"));
    const found = await Promise.all(files.map((file) => recognizer.detect(dataPath("orl", file))));
    expect(found.map((faces) => faces.map(({ roll }) => Math.abs(roll) < 30))).toEqual(Array(30).fill([true]));
  });
});

test("in a crowd, the smallest faces of a large photo are looked for too", async () => {
  const sized = async (person, side) => (await portrait(person)).resize(side).png().toBuffer();
  const people = [280, 280, 140].map(async (side, at) => ({ input: await sized(at, side), left: 900 * at, top: 900 }));
  expect(await recognizer.detect(await jpeg(canvas(4000, 3000).composite(await Promise.all(people))))).toHaveLength(3);
});

test("smallestFace finds a tiny face beside a group of large ones", async () => {
  const sized = async (person, side) => (await portrait(person)).resize(side).png().toBuffer();
  const people = [800, 800, 100].map(async (side, at) => ({ input: await sized(at, side), left: 900 * at, top: 900 }));
  const photo = await jpeg(canvas(4000, 3000).composite(await Promise.all(people)));
  expect(await recognizer.detect(photo, { smallestFace: 36 })).toHaveLength(3);
});

// The judge was fitted on these, so this guards its wiring. examples/finding-faces has the held-out figures.
test.runIf(hasData("no-face"))("dogs yield no face, through detect as through embed", async () => {
  const dogs = readdirSync(dataPath("no-face", "dogs")).filter((_, at) => at % 20 === 0);
  for (const dog of dogs.map((name) => dataPath("no-face", "dogs", name))) {
    expect([await recognizer.detect(dog), await recognizer.embed(dog)], dog).toEqual([[], []]);
  }
});
