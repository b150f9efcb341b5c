import { stat } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import { type ErrorInfo, RrnnError, throwIfAborted } from "@rrnn/core/errors";
import { checkOptions, is } from "@rrnn/core/internal";
import { readError } from "./files";
import { failure, kindOf, type MediaEntry, walk } from "./walk";

export interface ListOptions {
  /**
   * Default: true. If false, videos in folders are passed over, an animated GIF is a photo, and so is every file named
   * in the call.
   */
  videos?: boolean;
  signal?: AbortSignal;
}

const LIST_OPTIONS = { videos: is.flag, signal: is.signal };

export interface FileFailure {
  file: string;
  error: ErrorInfo;
}

export interface PhotoList {
  photos: string[];
  videos: string[];
  failures: FileFailure[];
}

export interface PersonFiles {
  name: string;
  photos: string[];
  videos: string[];
}

export interface PeopleList {
  people: PersonFiles[];
  failures: FileFailure[];
  /** The subfolders with nothing to list, such as one that holds only camera raw files. */
  empty: string[];
}

async function expand(path: string, { videos = true, signal }: ListOptions): Promise<MediaEntry[]> {
  try {
    const stats = await stat(path);
    if (stats.isDirectory()) return await walk(path, { videos, signal });
    // A file that was asked for by name is never dropped: if it is no photo, decoding says so.
    const kind = videos && stats.isFile() ? await kindOf(path, "video") : undefined;
    return [{ file: path, kind: kind ?? "photo" }];
  } catch (cause) {
    throwIfAborted(signal);
    return [failure(path, cause)];
  }
}

/**
 * Files as given, and what is under each folder, in a stable order. A path that cannot be read is a failure entry.
 *
 * - Folders are read at any depth, in the same order in every locale.
 * - A file is listed if its extension or its content is that of a photo or a video, so an empty `a.jpg` is and
 *   `notes.txt` is not. A file that you name yourself is always listed.
 * - Names that start with a dot, camera raw files, `*.annotated.jpg` and `*.annotated.mp4` are passed over. So are the
 *   thumbnails, bins and snapshots of systems and network drives, such as `__MACOSX`, `@eaDir` and `$RECYCLE.BIN`.
 * - Links are followed, but not to a folder that is listed anyway or that contains the one being read. So loops end,
 *   and no link puts one person's subfolder under another's name.
 */
export async function listMedia(paths: string | readonly string[], options: ListOptions = {}): Promise<MediaEntry[]> {
  checkOptions("listMedia", options, LIST_OPTIONS);
  const found: MediaEntry[][] = [];
  for (const path of [paths].flat()) {
    throwIfAborted(options.signal);
    found.push(await expand(path, options));
  }
  return found.flat();
}

/** `listMedia`, sorted into kinds. */
export async function listPhotos(paths: string | readonly string[], options: ListOptions = {}): Promise<PhotoList> {
  checkOptions("listPhotos", options, LIST_OPTIONS);
  const list: PhotoList = { photos: [], videos: [], failures: [] };
  for (const { file, kind, error } of await listMedia(paths, options)) {
    if (error) list.failures.push({ file, error });
    else list[`${kind}s`].push(file);
  }
  return list;
}

/**
 * Reads a folder with a subfolder for each person. Whatever is under a subfolder, at any depth, is that person's. A
 * loose file is a failure.
 */
export async function listPeople(folder: string, options: ListOptions = {}): Promise<PeopleList> {
  checkOptions("listPeople", options, LIST_OPTIONS);
  const { videos = true, signal } = options;
  const unused = new Set<string>();
  const onFolder = (path: string): void => void unused.add(relative(folder, path).split(sep)[0]);
  const entries = await walk(folder, { videos, signal, onFolder }).catch(async (cause) => {
    throwIfAborted(signal);
    if (!(await stat(folder).catch(() => undefined))?.isFile()) throw readError(folder, cause);
    throw new RrnnError("INVALID_ARGUMENT", `${folder} is a file, not a folder with a subfolder for each person.`);
  });
  const people = new Map<string, PersonFiles>();
  const failures: FileFailure[] = [];
  for (const { file, kind, error } of entries) {
    const [subfolder, ...below] = relative(folder, file).split(sep);
    unused.delete(subfolder);
    if (error) {
      failures.push({ file, error });
    } else if (below.length === 0) {
      const message = `${file} is not in a person's subfolder, so it has no name.`;
      failures.push({ file, error: { code: "INVALID_ARGUMENT", message } });
    } else {
      // macOS stores accents apart from their letters, and keyboards do not.
      const name = subfolder.normalize("NFC");
      const person = people.get(name) ?? { name, photos: [], videos: [] };
      people.set(name, person);
      person[`${kind}s`].push(file);
    }
  }
  const empty = [...unused].filter((name) => name !== "").map((name) => join(folder, name));
  return { people: [...people.values()], failures, empty };
}
