import { access, chmod, constants, mkdir, stat, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { checkOptionNames, messageOf, RrnnError } from "@rrnn/core/errors";
import { createGallery, type Gallery, type GalleryStore } from "@rrnn/filter-match";
import { readError } from "../photos/files";
import { Connection } from "./connection";
import { prepareSchema } from "./schema";
import { createSqliteStore } from "./sqlite-store";

export interface OpenGalleryOptions {
  /** Whether to create a missing file. Default true. */
  create?: boolean;
}

export const OWNER_ONLY = 0o600;

export function writeError(path: string, cause: unknown): RrnnError {
  const code = (cause as NodeJS.ErrnoException).code === "ENOSPC" ? "STORE_FULL" : "FILE_UNWRITABLE";
  return new RrnnError(code, `${path} cannot be written: ${messageOf(cause)}`, { cause });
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

export async function openSqliteStore(path: string, options: OpenGalleryOptions = {}): Promise<GalleryStore> {
  checkOptionNames("openGallery", options, ["create"]);
  if (typeof path !== "string" || path === "" || path === ":memory:") {
    const message = "openGallery needs a file's path. For a gallery in memory, use createGallery().";
    throw new RrnnError("INVALID_ARGUMENT", message);
  }
  const scheme = /^([a-z][a-z\d+.-]+):\/\//i.exec(path)?.[1];
  if (scheme) {
    const message = `A gallery file needs a path, not a ${scheme}:// URL. For PostgreSQL, see @rrnn/pgvector.`;
    throw new RrnnError("INVALID_ARGUMENT", message);
  }

  const file = resolve(path);
  if (options.create ?? true) await createIfMissing(file);
  const found = await access(file, constants.R_OK)
    .then(() => stat(file))
    .catch((cause) => Promise.reject(readError(path, cause)));
  if (!found.isFile()) throw new RrnnError("FILE_UNREADABLE", `${path} is a folder or a device, not a gallery file.`);
  // SQLite would take a file of one byte for an empty one, and overwrite it.
  if (found.size === 1) throw new RrnnError("GALLERY_DAMAGED", `${path} is not a gallery.`);

  const connection = await Connection.open(file);
  try {
    // An empty file may come from `touch` or `mktemp`. One that we do not own keeps the mode that its owner chose.
    await prepareSchema(connection, () => chmod(file, OWNER_ONLY).catch(() => {}));
  } catch (error) {
    await connection.close();
    throw error;
  }
  return createSqliteStore(connection);
}

/** Opens a gallery file. Several processes may have it open at once. */
export async function openGallery(path: string, options: OpenGalleryOptions = {}): Promise<Gallery> {
  return createGallery(await openSqliteStore(path, options));
}
