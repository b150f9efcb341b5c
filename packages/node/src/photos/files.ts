import { open } from "node:fs/promises";
import { messageOf, RrnnError } from "@rrnn/core/errors";

/** Says why the file system would not give up `path`. */
export function readError(path: string, cause: unknown): RrnnError {
  const { code } = cause as NodeJS.ErrnoException;
  if (code === "ENOENT" || code === "ENOTDIR") {
    const hint = path.includes("\ufffd") ? " Its name may not be valid UTF-8; if so, rename it." : "";
    return new RrnnError("FILE_NOT_FOUND", `${path || "An empty path"} does not exist.${hint}`, { cause });
  }
  return new RrnnError("FILE_UNREADABLE", `${path} cannot be read: ${messageOf(cause)}`, { cause });
}

export async function readStart(path: string, length: number): Promise<Uint8Array> {
  const file = await open(path);
  try {
    const { buffer, bytesRead } = await file.read(new Uint8Array(length), 0, length, 0);
    return buffer.subarray(0, bytesRead);
  } finally {
    await file.close();
  }
}
