// Writing a trained model, with nothing lost to a mistyped path or a crash.

import { randomUUID } from "node:crypto";
import { constants } from "node:fs";
import { access, mkdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { decodeModelFile } from "@rrnn/core";
import { messageOf, RrnnError } from "@rrnn/core/errors";

function unwritable(file: string, cause: unknown): RrnnError {
  return new RrnnError("FILE_UNWRITABLE", `Cannot write ${file}: ${messageOf(cause)}`, { cause });
}

/** Call it before training. It makes the folder, and refuses to replace anything but an earlier model. */
export async function prepareModelPath(file: string): Promise<void> {
  try {
    if (/(^|[\\/])$/.test(file)) throw new Error("it has no file name.");
    await mkdir(dirname(file), { recursive: true });
    await access(dirname(file), constants.W_OK);
  } catch (error) {
    throw unwritable(file, error);
  }
  const existing = await stat(file).catch(() => undefined);
  if (!existing) return;
  try {
    if (!existing.isFile()) throw new Error("It is not a file.");
    if (existing.size > 0) decodeModelFile(await readFile(file));
  } catch (cause) {
    throw new RrnnError("FILE_UNWRITABLE", `${file} exists and is not a model, so it is left alone.`, { cause });
  }
}

/** Replaces the file in one step. It was learned from faces, so only its owner may read it. */
export async function writeModelFile(file: string, bytes: Uint8Array): Promise<void> {
  const draft = `${file}.${randomUUID()}.tmp`;
  try {
    await writeFile(draft, bytes, { mode: 0o600, flush: true });
    await rename(draft, file);
  } catch (error) {
    await rm(draft, { force: true });
    throw unwritable(file, error);
  }
}
