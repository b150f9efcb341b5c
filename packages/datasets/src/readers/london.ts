import { join } from "node:path";
import type { IdentificationProtocol, PosedSample } from "../types";
import { missingDataset } from "./catalog";
import { findFiles, PHOTO, stemOf } from "./files";

/** A photo of the London set. */
export interface LondonPhoto extends PosedSample {
  expression: "neutral" | "smiling";
}

export const LONDON_PHOTOS = `{neutral,smiling}_{front,left,right}*/**/*_{0[1-9],10}.${PHOTO}`;
const YAWS = [-90, -45, 0, 45, 90];

/**
 * Sorted by person, neutral photos first. It reads files such as `neutral_front/001_03.jpg`. Shots 01-05 are neutral at
 * -90, -45, 0, 45 and 90 degrees, and 06-10 smile.
 */
export async function readLondon(folder: string): Promise<LondonPhoto[]> {
  const paths = await findFiles(folder, LONDON_PHOTOS);
  if (paths.length === 0) throw missingDataset("london", folder, "no photo is named as in that set");
  paths.sort((a, b) => (stemOf(a) < stemOf(b) ? -1 : 1));
  return paths.map((path): LondonPhoto => {
    const stem = stemOf(path);
    const shot = Number(stem.slice(-2)) - 1;
    const expression = shot < YAWS.length ? "neutral" : "smiling";
    return { file: join(folder, path), person: stem.slice(0, -3), yaw: YAWS[shot % YAWS.length], expression };
  });
}

/** The gallery holds each person's neutral frontal photo. Every photo at another yaw is a probe. */
export function londonProtocol<T extends LondonPhoto>(photos: readonly T[]): IdentificationProtocol<T> {
  return {
    gallery: photos.filter((photo) => photo.yaw === 0 && photo.expression === "neutral"),
    probes: photos.filter((photo) => photo.yaw !== 0),
  };
}
