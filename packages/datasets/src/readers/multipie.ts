import { join } from "node:path";
import { checkOptions, is } from "@rrnn/core/internal";
import { firstOfEachPerson } from "../metrics/ranks";
import type { IdentificationProtocol, PosedSample, Split } from "../types";
import { missingDataset } from "./catalog";
import { findFiles, PHOTO, stemOf } from "./files";

export interface MultiPiePhoto extends PosedSample {
  session: number;
  light: number;
}

export interface MultiPieOptions {
  /** The one light to take. Default: 7, the frontal flash, or else the lowest that the folder has. */
  light?: number;
  /** Default 45, which gives the paper's seven poses. 90 gives all thirteen. */
  maxYaw?: number;
}

/** Recording 01 is the neutral expression in every session. */
export const MULTIPIE_PHOTOS = `**/[0-9][0-9][0-9]_[0-9][0-9]_01_[0-9][0-9][0-9]_[0-9][0-9].${PHOTO}`;
/** From -90 to +90 degrees, in steps of 15. */
const CAMERAS = ["110", "120", "090", "080", "130", "140", "051", "050", "041", "190", "200", "010", "240"];
const FRONTAL_FLASH = 7;
const LAST_TRAINING_SUBJECT = 200;

/**
 * The neutral photos under one light, sorted by subject and session. It reads
 * `<subject>_<session>_<recording>_<camera>_<light>.png` at any depth.
 */
export async function readMultiPie(folder: string, options: MultiPieOptions = {}): Promise<MultiPiePhoto[]> {
  checkOptions("readMultiPie", options, { light: is.whole(0), maxYaw: is.notNegative });
  const { maxYaw = 45 } = options;
  const paths = new Map((await findFiles(folder, MULTIPIE_PHOTOS)).map((path) => [stemOf(path), path]));
  const photos: MultiPiePhoto[] = [];
  for (const [stem, path] of [...paths].sort(([a], [b]) => (a < b ? -1 : 1))) {
    const [person, session, , camera, light] = stem.split("_");
    const yaw = CAMERAS.indexOf(camera) * 15 - 90;
    if (!CAMERAS.includes(camera) || Math.abs(yaw) > maxYaw) continue;
    photos.push({ file: join(folder, path), person, yaw, session: Number(session), light: Number(light) });
  }
  if (photos.length === 0) throw missingDataset("multipie", folder, "no photo of recording 01 is named as in that set");

  const lights = [...new Set(photos.map((photo) => photo.light))].sort((a, b) => a - b);
  const light = options.light ?? (lights.includes(FRONTAL_FLASH) ? FRONTAL_FLASH : lights[0]);
  if (!lights.includes(light)) {
    throw missingDataset("multipie", folder, `there is no light ${light}, only ${lights.join(", ")}`);
  }
  return photos.filter((photo) => photo.light === light);
}

/** Each person's first frontal photo is in the gallery, and the other yaws are probes. */
export function frontalProtocol<T extends PosedSample>(photos: readonly T[]): IdentificationProtocol<T> {
  return {
    gallery: firstOfEachPerson(photos.filter((photo) => photo.yaw === 0)),
    probes: photos.filter((photo) => photo.yaw !== 0),
  };
}

/** Subjects 1 to 200 train. Each of the rest has their first frontal photo in the gallery; other yaws are probes. */
export function multiPieProtocol<T extends PosedSample>(photos: readonly T[]): Split<T> & IdentificationProtocol<T> {
  const test = photos.filter((photo) => Number(photo.person) > LAST_TRAINING_SUBJECT);
  return {
    train: photos.filter((photo) => Number(photo.person) <= LAST_TRAINING_SUBJECT),
    test,
    ...frontalProtocol(test),
  };
}
