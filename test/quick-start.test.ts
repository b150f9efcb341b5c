import { execFile } from "node:child_process";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import sharp from "sharp";
import { beforeAll, expect, test } from "vitest";
import { rrnn } from "./support/cli";
import { scratchFolder } from "./support/files";

const scratch = scratchFolder();
const range = (first, last) => Array.from({ length: last - first + 1 }, (_, step) => first + step);
const numbersOf = (files) => [...files.matchAll(/(\d{3})\.jpg/g)].map(([, number]) => Number(number));

// Model-labelled from the pictures: the portraits that show each enrolled person, and how many are easy to recognise.
const PEOPLE = [
  { name: "Person A", portraits: [...range(1, 22), 27], least: 16 },
  { name: "Person B", portraits: [28, 33, 36, 38, 75, 89, 106], least: 2 },
  { name: "Person C", portraits: [57, 77, 92, 98], least: 2 },
  { name: "Person D", portraits: [73, 94, 103], least: 1 },
];

let printed: string;
beforeAll(async () => {
  const tsx = createRequire(import.meta.url).resolve("tsx/cli");
  const main = fileURLToPath(new URL("../examples/quick-start/main.ts", import.meta.url));
  printed = (await promisify(execFile)(process.execPath, [tsx, main], { cwd: scratch.root })).stdout;
});

test.each(PEOPLE)("$name is found in other photos, and no stranger gets the name", ({ name, portraits, least }) => {
  const [, ...found] = numbersOf(printed.split("\n").find((line) => line.includes(name)));
  expect(found.length).toBeGreaterThanOrEqual(least);
  expect(found.filter((number) => !portraits.includes(number))).toEqual([]);
});

test("the turned photo has the person who recurs, nearly upside down, and two strangers", async () => {
  const roll = Number(printed.match(/Person E, at an angle of (-?\d+)°/)[1]);
  expect(Math.abs(roll)).toBeGreaterThan(150);
  expect(printed.match(/A stranger/g)).toHaveLength(2);
  expect((await sharp(scratch.path("out/quick-start/turned.jpg")).metadata()).width).toBeGreaterThan(1920);
});

test("the album that the printed command opens has one group for the person who is seen most", async () => {
  const [, album] = printed.match(/rrnn album review --album (\S+)/);
  const [largest, ...others] = (await rrnn(["album", "people", "--album", album, "--json"], scratch.root)).lines();
  const { lines } = await rrnn(["album", "faces", largest.person, "--album", album, "--json"], scratch.root);
  const grouped = lines().flatMap(({ file }) => numbersOf(file));
  expect(grouped).toEqual(expect.arrayContaining(range(1, 16)));
  expect(grouped.filter((number) => !PEOPLE[0].portraits.includes(number))).toEqual([]);
  expect(others.length).toBeGreaterThanOrEqual(PEOPLE.length - 1);
});
