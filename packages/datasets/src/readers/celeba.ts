import { join } from "node:path";
import type { Sample } from "../types";
import { missingDataset } from "./catalog";
import { findFiles, findFirst, PHOTO, stemOf } from "./files";
import { badRow, cellsOf, readRows } from "./lists";

const PARTITIONS = ["train", "validation", "test"] as const;
/** The authors' download has `Anno/`, `Eval/` and `Img/`. Most copies have everything in one folder. */
const IDENTITY_LIST = "{,Anno/}identity_CelebA.txt";
const PARTITION_LISTS = ["{,Eval/,Anno/}list_eval_partition.txt", "{,Eval/,Anno/}list_eval_partition.csv"];
/** Two of the editions unpack in a folder that is named as their archive. */
const EDITIONS = ["img_align_celeba", "img_align_celeba_png", "img_celeba"];
const PHOTO_FOLDERS = [...EDITIONS.map((edition) => `{,Img/}${edition}{,.7z}/**/`), "", "*/"];
/** A copy without the identities, which the authors hand out apart, is no folder of people either. */
export const CELEBA_FILES = [IDENTITY_LIST, ...PARTITION_LISTS, `{,Img/}{${EDITIONS}}{,.7z}/{,*/}000001.${PHOTO}`];

export interface CelebAPhoto extends Sample {
  /** Absent when the folder has no `list_eval_partition.txt`. */
  partition?: (typeof PARTITIONS)[number];
}

/** Keyed without the extension, as the lists say .jpg for the PNG edition too. */
async function readNumberOfEachPhoto(file: string, expected: string, highest: number): Promise<Map<string, number>> {
  const numbers = new Map<string, number>();
  for (const row of await readRows(file)) {
    const [name, cell] = cellsOf(row, ["text", "number"], expected);
    const [stem, number] = [stemOf(name), Number(cell)];
    if (number > highest) throw badRow(row, expected);
    if ((numbers.get(stem) ?? number) !== number) throw badRow(row, `${name} to be listed once`);
    numbers.set(stem, number);
  }
  return numbers;
}

/**
 * The listed photos that are in the folder. A person is a number. It reads `Anno/identity_CelebA.txt`,
 * `Eval/list_eval_partition.txt` and `Img/img_align_celeba/`, or all three in one folder.
 */
export async function readCelebA(folder: string): Promise<CelebAPhoto[]> {
  const [identityList] = await findFiles(folder, IDENTITY_LIST);
  if (!identityList) throw missingDataset("celeba", folder, "there is no identity_CelebA.txt");
  const expected = "a file name and a person's number";
  const identities = await readNumberOfEachPhoto(join(folder, identityList), expected, Infinity);
  const [partitionList] = await findFirst(folder, PARTITION_LISTS);
  const partitions = partitionList
    ? await readNumberOfEachPhoto(join(folder, partitionList), "a file name and 0, 1 or 2", PARTITIONS.length - 1)
    : undefined;

  const paths = await findFirst(
    folder,
    PHOTO_FOLDERS.map((parent) => `${parent}[0-9]*.${PHOTO}`),
  );
  const photos: CelebAPhoto[] = [];
  for (const [stem, path] of new Map(paths.map((path) => [stemOf(path), path]))) {
    if (!identities.has(stem)) continue;
    const partition = PARTITIONS[partitions?.get(stem) ?? -1];
    photos.push({ file: join(folder, path), person: String(identities.get(stem)), ...(partition && { partition }) });
  }
  if (photos.length > 0) return photos;
  throw missingDataset(
    "celeba",
    folder,
    "the photos that identity_CelebA.txt names are not there, or are not unpacked",
  );
}
