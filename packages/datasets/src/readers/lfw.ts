import { join } from "node:path";
import { RrnnError } from "@rrnn/core/errors";
import type { PairProtocol, Sample } from "../types";
import { missingDataset } from "./catalog";
import { findFirst, PHOTO, requireFile, stemOf } from "./files";
import { cellsOf, type ListedPair, readRows, toProtocol } from "./lists";

export interface Lfw {
  /** Every photo in the folder, paired or not. */
  photos: Sample[];
  protocol: PairProtocol;
}

const PHOTO_FOLDERS = ["lfw/", "", "lfw{_,-}*/"];

/**
 * Reads `pairs.txt`, and `<Name>/<Name>_0001.jpg` beside it or in `lfw/`, `lfw_funneled/` or `lfw-deepfunneled/`. The
 * face meant in a photo is the one nearest its centre.
 */
export async function readLfw(folder: string): Promise<Lfw> {
  const list = await requireFile("lfw", folder, "pairs.txt");
  const paths = await findFirst(
    folder,
    PHOTO_FOLDERS.map((parent) => `${parent}*/*_[0-9][0-9][0-9][0-9].${PHOTO}`),
  );
  const photos = new Map<string, Sample>();
  for (const path of paths) {
    const stem = stemOf(path).normalize();
    const person = stem.slice(0, -5);
    photos.set(`${person} ${Number(stem.slice(-4))}`, { file: join(folder, path), person });
  }

  const [header, ...rows] = await readRows(list);
  const [folds, half] = cellsOf(header, ["number", "number"], 'the counts, such as "10 300"').map(Number);
  const listed = rows.map((row, index): ListedPair<Sample> => {
    const fold = String(Math.floor(index / (2 * half)) + 1);
    // Folds are told apart by position alone, so a line out of place must stop the reading.
    const same = index % (2 * half) < half;
    const cells = same
      ? cellsOf(row, ["text", "number", "number"], `a name and two photo numbers (fold ${fold})`)
      : cellsOf(row, ["text", "number", "text", "number"], `two names, each with a photo number (fold ${fold})`);
    const right = same ? `${cells[0]} ${cells[2]}` : `${cells[2]} ${cells[3]}`;
    return { fold, left: photos.get(`${cells[0]} ${cells[1]}`), right: photos.get(right), same };
  });
  if (rows.length !== folds * half * 2) {
    const promised = `its first line promises ${folds} folds of ${2 * half} pairs`;
    throw new RrnnError("DATASET_INVALID", `${list} has ${rows.length} pairs, but ${promised}.`);
  }
  const protocol = toProtocol(listed);
  if (protocol.folds.length === 0) throw missingDataset("lfw", folder, "the photos that pairs.txt names are not there");
  return { photos: [...photos.values()], protocol };
}
