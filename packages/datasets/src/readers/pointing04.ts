import { join } from "node:path";
import type { PosedSample } from "../types";
import { missingDataset } from "./catalog";
import { findFiles, PHOTO, stemOf } from "./files";

export interface Pointing04Photo extends PosedSample {
  sitting: number;
}

/** Copies of the set begin their names with "person" or "personne". A tilt of +0 is a level head. */
export const POINTING04_PHOTOS = `{,*/,*/*/}person{,ne}[0-9][0-9][12][0-9][0-9][+]0[+-][0-9]*.${PHOTO}`;
const NAME = /(\d\d)([12])\d\d\+0([+-]\d+)$/;

/** The photos with a level head, sorted by person, sitting and yaw. */
export async function readPointing04(folder: string): Promise<Pointing04Photo[]> {
  const photos = (await findFiles(folder, POINTING04_PHOTOS)).flatMap((path): Pointing04Photo[] => {
    const [, person, sitting, yaw] = NAME.exec(stemOf(path)) ?? [];
    return person ? [{ file: join(folder, path), person, sitting: Number(sitting), yaw: Number(yaw) }] : [];
  });
  if (photos.length === 0) throw missingDataset("pointing04", folder, "no photo is named as in that set");
  return photos.sort((a, b) => Number(a.person) - Number(b.person) || a.sitting - b.sitting || a.yaw - b.yaw);
}
