import { join, posix } from "node:path";
import { glob } from "tinyglobby";
import { type DatasetName, missingDataset } from "./catalog";

export const PHOTO = "{jpg,jpeg,png}";
export const CLIP = "{avi,mp4,mkv,mov,webm}";

/** The paths below `folder` that match, relative to it and sorted. Hidden files such as `._*` never match. */
export async function findFiles(folder: string, pattern: string | string[]): Promise<string[]> {
  return (await glob(pattern, { cwd: folder, caseSensitiveMatch: false, expandDirectories: false })).sort();
}

/** The matches of the first pattern that has any, so that two copies of a set in one folder are never mixed. */
export async function findFirst(folder: string, patterns: readonly string[]): Promise<string[]> {
  for (const pattern of patterns) {
    const found = await findFiles(folder, pattern);
    if (found.length > 0) return found;
  }
  return [];
}

export async function requireFile(dataset: DatasetName, folder: string, name: string): Promise<string> {
  const [found] = await findFiles(folder, name);
  if (found === undefined) throw missingDataset(dataset, folder, `there is no ${name}`);
  return join(folder, found);
}

/** A file's name without its folder and extension. */
export function stemOf(path: string): string {
  return posix.parse(path).name;
}
