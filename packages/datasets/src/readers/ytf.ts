import { join } from "node:path";
import { glob } from "tinyglobby";
import type { PairProtocol, Sample } from "../types";
import { missingDataset } from "./catalog";
import { findFiles, PHOTO, requireFile } from "./files";
import { badRow, cellsOf, type ListedPair, readRows, toProtocol } from "./lists";

export interface Ytf {
  /** Each `file` is a folder of frames: see `listFrames`. */
  videos: Sample[];
  protocol: PairProtocol;
}

const VIDEO_FOLDERS = ["frame_images_DB", ".", "aligned_images_DB"];

/** Keyed as `splits.txt` names them. The 600,000 frames are not listed here. */
async function findVideos(folder: string): Promise<Map<string, Sample>> {
  const videos = new Map<string, Sample>();
  for (const parent of VIDEO_FOLDERS) {
    const cwd = join(folder, parent);
    for (const path of (await glob("*/[0-9]*", { cwd, onlyDirectories: true, expandDirectories: false })).sort()) {
      const [person, number] = path.normalize().split("/");
      videos.set(`${person}/${number}`, { file: join(cwd, person, number), person });
    }
    if (videos.size > 0) break;
  }
  return videos;
}

/**
 * The videos and the pair protocol of YouTube Faces. It reads `splits.txt`, and `<Name>/<video>/` folders of frames
 * beside it or in `frame_images_DB/`.
 */
export async function readYtf(folder: string): Promise<Ytf> {
  const rows = await readRows(await requireFile("ytf", folder, "splits.txt"));
  const videos = await findVideos(folder);
  const expected = "a split, a pair number, two videos such as Name/1, and 1 or 0";
  const listed = rows.map((row): ListedPair<Sample> => {
    const [fold, , first, second, same] = cellsOf(row, ["number", "number", "text", "text", "number"], expected);
    const names = [first, second].map((name) => name.replace("\\", "/"));
    if (Number(same) > 1 || !names.every((name) => /^[^/]+\/\d+$/.test(name))) throw badRow(row, expected);
    return { fold, left: videos.get(names[0]), right: videos.get(names[1]), same: same === "1" };
  });
  const protocol = toProtocol(listed);
  if (protocol.folds.length > 0) return { videos: [...videos.values()], protocol };
  throw missingDataset("ytf", folder, "the videos that splits.txt names are not there");
}

/** A folder's frames in playing order, so that 1.999.jpg comes before 1.1000.jpg. */
export async function listFrames(folder: string): Promise<string[]> {
  const names = await findFiles(folder, `*.${PHOTO}`);
  return names.sort(new Intl.Collator("en", { numeric: true }).compare).map((name) => join(folder, name));
}
