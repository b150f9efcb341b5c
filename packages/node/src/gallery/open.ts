import { access, chmod, constants, mkdir, stat, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { messageOf, RrnnError } from "@rrnn/core/errors";
import { checkOptions, is, looksLikeConnection } from "@rrnn/core/internal";
import { createGallery, type Gallery, type GalleryStore } from "@rrnn/filter-match";
import { readError } from "../photos/files";
import { Connection, FILE_KINDS, type FileKind } from "./connection";
import { prepareSchema } from "./schema";
import { createSqliteStore } from "./sqlite-store";

export interface OpenGalleryOptions {
  /** Whether to create a missing file. Default true. */
  create?: boolean;
}

export const OWNER_ONLY = 0o600;

export function writeError(path: string, cause: unknown): RrnnError {
  const code = (cause as NodeJS.ErrnoException).code === "ENOSPC" ? "STORE_FULL" : "FILE_UNWRITABLE";
  return new RrnnError(code, `${path} cannot be written: ${messageOf(cause)}`, { cause, file: path });
}

/** SQLite would make the file readable by everyone. It gives the journal the file's permissions. */
async function createIfMissing(path: string): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, "", { flag: "wx", mode: OWNER_ONLY });
  } catch (cause) {
    const { code, syscall } = cause as NodeJS.ErrnoException;
    if (code !== "EEXIST" || syscall !== "open") throw writeError(path, cause);
  }
}

/** The message leaves `path` out, as a URL may hold a password. */
export function checkIsPath(path: string): void {
  if (typeof path !== "string" || path === "" || path === ":memory:") {
    throw new RrnnError("INVALID_ARGUMENT", "A file's path is needed. For a gallery in memory, use createGallery().");
  }
  if (!looksLikeConnection(path) && !/[a-z][a-z\d+.-]+:\/\//i.test(path)) return;
  const advice = "A PostgreSQL gallery, of @rrnn/pgvector, is named as postgres://user@host/database.";
  throw new RrnnError("INVALID_ARGUMENT", `A file's path is needed, not a URL or connection string. ${advice}`);
}

/** The full path of a file that SQLite may be given. */
export async function findFile(path: string, kind: FileKind = "gallery"): Promise<string> {
  const { noun } = FILE_KINDS[kind];
  const file = resolve(path);
  const found = await access(file, constants.R_OK)
    .then(() => stat(file))
    .catch((cause) => Promise.reject(readError(path, cause)));
  if (!found.isFile()) {
    throw new RrnnError("FILE_UNREADABLE", `${path} is a folder or a device, not ${noun} file.`, { file: path });
  }
  // SQLite would take a file of one byte for an empty one, and overwrite it.
  if (found.size === 1) throw new RrnnError("GALLERY_DAMAGED", `${path} is not ${noun}.`, { file: path });
  return file;
}

/** `makePrivate` is for a file that turns out to be empty, as one from `touch` or `mktemp` is. */
export async function openConnection(
  path: string,
  { create, kind }: { create: boolean; kind: FileKind },
): Promise<{ connection: Connection; makePrivate(): Promise<void> }> {
  if (create) await createIfMissing(resolve(path));
  const connection = await Connection.open(await findFile(path, kind), { kind });
  // A file that we do not own keeps the mode that its owner chose.
  return { connection, makePrivate: () => chmod(connection.path, OWNER_ONLY).catch(() => {}) };
}

export async function openSqliteStore(path: string, options: OpenGalleryOptions = {}): Promise<GalleryStore> {
  checkOptions("openGallery", options, { create: is.flag });
  checkIsPath(path);
  const create = options.create ?? true;
  const { connection, makePrivate } = await openConnection(path, { create, kind: "gallery" });
  const whenBlank = async (): Promise<void> => {
    if (!create) throw new RrnnError("GALLERY_DAMAGED", `${path} is empty, and holds no gallery.`, { file: path });
    await makePrivate();
  };
  await connection.closeOnFailure(prepareSchema(connection, whenBlank));
  return createSqliteStore(connection);
}

/**
 * Opens a gallery file. Several processes may have it open at once.
 *
 * Every change is one transaction, synced to disk before it is acknowledged (on macOS with `fullfsync`, which has not
 * been run there). Writers take turns, and a call waits up to 60 s without blocking timers. A full disk gives
 * `STORE_FULL`, and loses nothing. An empty file gives `GALLERY_DAMAGED` unless `create` is on.
 *
 * The file is a SQLite database with the application id `rrnn`, laid out in `gallery/schema.ts`. A vector is stored as
 * 16-bit integers and a power of two, which moves no value by more than 1/32,000 of the largest.
 */
export async function openGallery(path: string, options: OpenGalleryOptions = {}): Promise<Gallery> {
  return createGallery(await openSqliteStore(path, options));
}
