import { readFile } from "node:fs/promises";
import { isRrnnError, messageOf, RrnnError } from "@rrnn/core/errors";
import { readError } from "../photos/files";

export async function readModelBytes(path: string): Promise<Uint8Array> {
  if (typeof path !== "string" || path === "") {
    throw new RrnnError("INVALID_ARGUMENT", 'A model is named by its path, as in { file: "model.onnx" }.');
  }
  const bytes = await readFile(path).catch((cause) => Promise.reject(readError(path, cause)));
  if (bytes.length === 0) throw new RrnnError("FILE_EMPTY", `${path} is empty.`);
  return bytes;
}

/** Hands the file's bytes to `load`, and puts the path in front of any complaint about them. */
export async function loadModelFile<T>(path: string, load: (bytes: Uint8Array) => T | Promise<T>): Promise<T> {
  const bytes = await readModelBytes(path);
  try {
    return await load(bytes);
  } catch (cause) {
    throw isRrnnError(cause) ? new RrnnError(cause.code, `${path}: ${cause.message}`, { cause }) : cause;
  }
}

export function parseJsonObject(bytes: Uint8Array): Record<string, unknown> {
  let value: unknown;
  try {
    value = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch (cause) {
    throw new RrnnError("MODEL_DAMAGED", `It is not JSON in UTF-8 (${messageOf(cause)}).`, { cause });
  }
  if (typeof value === "object" && value !== null && !Array.isArray(value)) return value as Record<string, unknown>;
  throw new RrnnError("MODEL_DAMAGED", "It must hold one JSON object.");
}
