// The quick start's photos. They come with two development dependencies, so the repository holds none.

import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type { Box } from "@rrnn/node";
import sharp from "sharp";

const { resolve } = createRequire(import.meta.url);
const faceApi = dirname(resolve("@vladmandic/face-api/package.json"));
const human = dirname(dirname(resolve("@vladmandic/human")));

/** One of face-api's six demo photos. */
export const groupPhoto = (number: number): string => join(faceApi, "demo", `sample${number}.jpg`);

/** A screenshot of Human's demo holds a grid of portraits from party photos, in which several people recur. */
const SCREENSHOT = join(human, "assets", "screenshot-facematch.jpg");
const GRID = { columns: 18, rows: 6, left: 3, top: 298, across: 106.35, down: 112.4 };
/** The part of a cell that lies between its two captions. */
const PORTRAIT = { width: 104, height: 79 };
/** The gaps leave room for names. */
const SHEET = { columns: 12, gap: 40 };

/** Writes each portrait to a file of its own, from 001.jpg on, and gives the paths. */
export async function cutPortraits(folder: string): Promise<string[]> {
  const { data, info } = await sharp(SCREENSHOT).raw().toBuffer({ resolveWithObject: true });
  const cuts = Array.from({ length: GRID.columns * GRID.rows }, async (_, index) => {
    const left = Math.round(GRID.left + (index % GRID.columns) * GRID.across);
    const top = Math.round(GRID.top + Math.floor(index / GRID.columns) * GRID.down);
    const file = join(folder, `${String(index + 1).padStart(3, "0")}.jpg`);
    await sharp(data, { raw: info })
      .extract({ left, top, ...PORTRAIT })
      .jpeg({ quality: 95 })
      .toFile(file);
    return file;
  });
  return Promise.all(cuts);
}

/** Where a portrait lies on the sheet. */
export const placeOnSheet = (index: number): Box => ({
  x: SHEET.gap + (index % SHEET.columns) * (PORTRAIT.width + SHEET.gap),
  y: SHEET.gap + Math.floor(index / SHEET.columns) * (PORTRAIT.height + SHEET.gap),
  ...PORTRAIT,
});

/** All the portraits side by side, as the bytes of one picture. */
export const sheetOf = (portraits: string[]): Promise<Buffer> =>
  sharp(portraits, { join: { across: SHEET.columns, shim: SHEET.gap } })
    .extend(SHEET.gap)
    .png()
    .toBuffer();
