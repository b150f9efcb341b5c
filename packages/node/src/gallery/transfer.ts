import { randomUUID } from "node:crypto";
import { open, rename, rm, stat } from "node:fs/promises";
import type { TaskOptions } from "@rrnn/core/contracts";
import { isRrnnError, RrnnError } from "@rrnn/core/errors";
import type { Gallery, ImportResult } from "@rrnn/filter-match";
import { readError, readStart } from "../photos/files";
import { OWNER_ONLY, writeError } from "./open";

const EXPORT_START = '{"format":"rrnn-gallery"';

/** Writes an export that only its owner can read. It replaces an earlier export, and no other file. */
export async function exportGallery(gallery: Gallery, path: string, options: TaskOptions = {}): Promise<void> {
  const existing = await stat(path).catch(() => undefined);
  if (existing) {
    const start = existing.isFile() && (await readStart(path, EXPORT_START.length).catch(() => undefined));
    if (!start || !EXPORT_START.startsWith(Buffer.from(start).toString())) {
      throw new RrnnError("FILE_UNWRITABLE", `${path} exists and is not an export. Choose another name.`);
    }
  }
  const partial = `${path}.${randomUUID().slice(0, 8)}.partial`;
  try {
    const file = await open(partial, "wx", OWNER_ONLY);
    try {
      for await (const line of gallery.export(options)) await file.writeFile(line);
      await file.sync();
    } finally {
      await file.close();
    }
    await rename(partial, path);
  } catch (error) {
    await rm(partial, { force: true }).catch(() => {});
    throw isRrnnError(error) ? error : writeError(path, error);
  }
}

/** Adds the faces of an export file. */
export async function importGallery(gallery: Gallery, path: string, options: TaskOptions = {}): Promise<ImportResult> {
  async function* lines(): AsyncGenerator<string> {
    const file = await open(path);
    try {
      yield* file.readLines();
    } finally {
      await file.close();
    }
  }
  return gallery.import(lines(), options).catch((error) => {
    throw isRrnnError(error) ? error : readError(path, error);
  });
}
