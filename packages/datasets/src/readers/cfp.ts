import { join, posix } from "node:path";
import { RrnnError } from "@rrnn/core/errors";
import type { PairProtocol, Sample } from "../types";
import { missingDataset } from "./catalog";
import { findFiles, PHOTO, requireFile } from "./files";
import { badRow, cellsOf, type ListedPair, readLines, readRows, toProtocol } from "./lists";

export interface CfpPhoto extends Sample {
  /** The set does not say which way a profile faces. */
  view: "frontal" | "profile";
}

export interface Cfp {
  photos: CfpPhoto[];
  /** The left photo of each pair is the frontal one. */
  frontalProfile: PairProtocol<CfpPhoto>;
  frontalFrontal: PairProtocol<CfpPhoto>;
}

interface PhotoName {
  key: string;
  subject: number;
  view: CfpPhoto["view"];
}

/** The photos that pair lists refer to, by their number. */
type PhotoIndex = Map<string, PhotoName>;

function parsePhotoName(path: string): PhotoName | undefined {
  const match = /(\d+)[\\/](frontal|profile)[\\/](\d+)\.\w+$/.exec(path.toLowerCase());
  if (!match) return undefined;
  const [subject, view] = [Number(match[1]), match[2] as CfpPhoto["view"]];
  return { key: `${subject} ${view} ${Number(match[3])}`, subject, view };
}

async function readIndex(folder: string, list: string): Promise<PhotoIndex> {
  const expected = "a new number and a path such as ../Data/Images/001/frontal/01.jpg";
  const index: PhotoIndex = new Map();
  for (const row of await readRows(await requireFile("cfp", folder, list))) {
    const [number, path] = cellsOf(row, ["number", "text"], expected);
    const name = parsePhotoName(path);
    if (!name || (index.get(number) ?? name).key !== name.key) throw badRow(row, expected);
    index.set(number, name);
  }
  return index;
}

/** A name's place in the list is its subject's number, so a line too many or too few would rename everybody. */
async function readNames(folder: string, frontal: PhotoIndex): Promise<string[]> {
  const [list] = await findFiles(folder, "Data/list_name.txt");
  if (list === undefined) return [];
  const names = (await readLines(join(folder, list))).map((row) => row.cells[0]);
  const subjects = Math.max(...[...frontal.values()].map((name) => name.subject));
  if (names.length === subjects) return names;
  const counts = `has ${names.length} lines, but Pair_list_F.txt has ${subjects} people`;
  throw new RrnnError("DATASET_INVALID", `${join(folder, list)} ${counts}. It must hold one name on each line.`);
}

async function readProtocol(
  folder: string,
  kind: "FP" | "FF",
  indexes: readonly [PhotoIndex, PhotoIndex],
  photos: ReadonlyMap<string, CfpPhoto>,
): Promise<PairProtocol<CfpPhoto>> {
  const listed: ListedPair<CfpPhoto>[] = [];
  const lists = await findFiles(folder, `Protocol/Split/${kind}/*/{same,diff}.txt`);
  for (const split of new Set(lists.map((list) => posix.dirname(list)))) {
    const fold = posix.basename(split);
    for (const same of [true, false]) {
      const list = await requireFile("cfp", folder, `${split}/${same ? "same" : "diff"}.txt`);
      const expected = `the numbers, from the Pair_list files, of photos of ${same ? "one person" : "two people"}`;
      for (const row of await readRows(list)) {
        const [left, right] = cellsOf(row, ["number", "number"], expected).map((cell, side) => indexes[side].get(cell));
        if (!left || !right || (left.subject === right.subject) !== same) throw badRow(row, expected);
        listed.push({ fold, left: photos.get(left.key), right: photos.get(right.key), same });
      }
    }
  }
  return toProtocol(listed);
}

/**
 * A photo's person is the name from `Data/list_name.txt`, or the folder's number if that list is absent. It reads
 * `Data/Images/001/frontal/01.jpg`, `Protocol/Pair_list_{F,P}.txt` and `Protocol/Split/{FP,FF}/01/{same,diff}.txt`.
 */
export async function readCfp(folder: string): Promise<Cfp> {
  const frontal = await readIndex(folder, "Protocol/Pair_list_F.txt");
  const profile = await readIndex(folder, "Protocol/Pair_list_P.txt");
  const names = await readNames(folder, frontal);
  const photos = new Map<string, CfpPhoto>();
  for (const path of await findFiles(folder, `Data/Images/*/{frontal,profile}/*.${PHOTO}`)) {
    const name = parsePhotoName(path);
    if (!name) continue;
    const person = names[name.subject - 1] ?? String(name.subject).padStart(3, "0");
    photos.set(name.key, { file: join(folder, path), person, view: name.view });
  }
  if (photos.size === 0) throw missingDataset("cfp", folder, "there are no photos in Data/Images");
  return {
    photos: [...photos.values()],
    frontalProfile: await readProtocol(folder, "FP", [frontal, profile], photos),
    frontalFrontal: await readProtocol(folder, "FF", [frontal, frontal], photos),
  };
}
