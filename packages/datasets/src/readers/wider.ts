import { join } from "node:path";
import { RrnnError } from "@rrnn/core/errors";
import type { MarkedBox, MarkedPhoto } from "../types";
import { missingDataset } from "./catalog";
import { findFiles, findFirst, PHOTO } from "./files";
import { badRow, type Row, readLines } from "./lists";

export const WIDER_LISTS = "{,*/}wider_face_val_bbx_gt.txt";
const BOX_COLUMNS = "x y w h blur expression light invalid occlusion pose";

function numbersOf(row: Row): number[] {
  return row.cells.flatMap((cell) => cell.split(" ").map(Number));
}

function boxOf(row: Row): MarkedBox {
  const numbers = numbersOf(row);
  if (numbers.length !== 10 || numbers.some(Number.isNaN)) throw badRow(row, `ten numbers (${BOX_COLUMNS})`);
  const [x, y, width, height] = numbers;
  return { x, y, width, height, ignored: numbers[7] === 1 };
}

/**
 * The photos of WIDER FACE's validation set that this copy holds, with their marked faces. It reads
 * `wider_face_split/wider_face_val_bbx_gt.txt` or `boxes.txt`, and `<event>/<photo>.jpg` at any depth.
 */
export async function readWider(folder: string): Promise<MarkedPhoto[]> {
  const [list] = await findFirst(folder, ["boxes.txt", WIDER_LISTS]);
  if (list === undefined) throw missingDataset("wider", folder, "there is no list of boxes");
  const eventAndName = (path: string): string => path.split(/[/\\]/).slice(-2).join("/");
  const present = new Map((await findFiles(folder, `**/*.${PHOTO}`)).map((path) => [eventAndName(path), path]));

  const rows = await readLines(join(folder, list));
  const photos: MarkedPhoto[] = [];
  for (let at = 0; at < rows.length;) {
    const [named, counted = named] = rows.slice(at, at + 2);
    if (!/[/\\]/.test(named.cells[0])) throw badRow(named, "a photo's event and name");
    const [count, ...more] = numbersOf(counted);
    const boxes = rows.slice(at + 2, at + 2 + count);
    if (more.length > 0 || boxes.length !== count) throw badRow(counted, "the number of boxes that follow");
    const path = present.get(eventAndName(named.cells[0]));
    const faces = boxes.map(boxOf);
    if (path) photos.push({ file: join(folder, path), faces });
    // A photo with no face has one line of zeros.
    at += 2 + count + (count === 0 && rows[at + 2] && numbersOf(rows[at + 2])[0] === 0 ? 1 : 0);
  }
  if (rows.length === 0) throw new RrnnError("DATASET_INVALID", `${join(folder, list)} lists nothing.`);
  if (photos.length === 0) throw missingDataset("wider", folder, `none of the photos that ${list} names is there`);
  return photos;
}
