// The one error type of every rrnn package. This entry loads no tfjs.

/**
 * The `code` of an `RrnnError`. These are less plain than their names:
 *
 * - `FILE_NOT_FOUND`: also a link that leads nowhere, a URL, or a folder with no photos.
 * - `FILE_UNREADABLE`: no permission; a folder, pipe or device; or pixels that a browser hides.
 * - `MODEL_UNAVAILABLE`: a model's file is missing, or the server gave an error or an HTML page for it.
 * - `MODEL_DAMAGED`: a model's file is cut short or changed.
 * - `MODEL_MISMATCH`: a file is of another kind, a newer version, another embedder or a wrong shape.
 * - `NOT_CALIBRATED`: the embedder has no thresholds yet.
 * - `STORE_UNAVAILABLE`: the gallery cannot be reached now. A later call tries again.
 * - `TRAINING_DIVERGED`: a loss or a weight is no longer finite.
 * - `UNSUPPORTED_OP`: the backend lacks an operation, which the message names.
 * - `INTERNAL`: a fault of rrnn itself.
 */
export type ErrorCode =
  // Calls
  | "INVALID_ARGUMENT"
  | "CLOSED"
  | "ABORTED"
  | "LIMIT_EXCEEDED"
  | "QUEUE_FULL"
  // Files and media
  | "FILE_NOT_FOUND"
  | "FILE_UNREADABLE"
  | "FILE_UNWRITABLE"
  | "FILE_EMPTY"
  | "IMAGE_UNSUPPORTED"
  | "IMAGE_DAMAGED"
  | "IMAGE_TOO_LARGE"
  | "VIDEO_UNSUPPORTED"
  | "VIDEO_DAMAGED"
  | "VIDEO_NOT_READY"
  | "FFMPEG_MISSING"
  | "CAMERA_UNAVAILABLE"
  // Faces
  | "NO_FACE"
  | "NO_CLEAR_SUBJECT"
  | "POOR_FACE"
  // Backends and models
  | "BACKEND_UNAVAILABLE"
  | "UNSUPPORTED_OP"
  | "SHAPE_MISMATCH"
  | "MODEL_UNAVAILABLE"
  | "MODEL_DAMAGED"
  | "MODEL_MISMATCH"
  | "TRAINING_DIVERGED"
  | "WORKER_FAILED"
  // Galleries
  | "INVALID_VECTOR"
  | "UNKNOWN_PERSON"
  | "NAME_TAKEN"
  | "NOT_CALIBRATED"
  | "GALLERY_DAMAGED"
  | "GALLERY_TOO_NEW"
  | "STORE_UNAVAILABLE"
  | "STORE_FULL"
  // Data sets
  | "DATASET_MISSING"
  | "DATASET_INVALID"
  // A fault of rrnn itself
  | "INTERNAL";

/** An error as plain data, for JSON and for crossing threads. */
export interface ErrorInfo {
  code: ErrorCode;
  message: string;
  /** The file that the error is about, which the message names too. */
  file?: string;
}

/** Tell errors apart by `code`. The message is for people, and may change. */
export class RrnnError extends Error {
  override readonly name = "RrnnError";
  readonly code: ErrorCode;
  /** The file that the error is about, which the message names too. */
  declare readonly file?: string;

  /** An `ErrorInfo` serves as `options`. */
  constructor(code: ErrorCode, message: string, options?: { cause?: unknown; file?: string }) {
    super(message, options);
    this.code = code;
    if (options?.file !== undefined) this.file = options.file;
  }
}

/**
 * Use this over `instanceof`, which fails when an app loads both the ESM and the CJS build.
 *
 * @example
 * ```ts
 * import { createRecognizer, isRrnnError } from "@rrnn/node";
 *
 * const recognizer = await createRecognizer();
 * try {
 *   await recognizer.verify("ada-1.jpg", "party.jpg");
 * } catch (error) {
 *   if (!isRrnnError(error, "NO_CLEAR_SUBJECT")) throw error;
 *   console.log(error.message);
 * }
 * ```
 */
export function isRrnnError(error: unknown, code?: ErrorCode): error is RrnnError {
  if (typeof error !== "object" || error === null) return false;
  const candidate = error as Partial<RrnnError>;
  return candidate.name === "RrnnError" && (code === undefined || candidate.code === code);
}

/** The message of anything that was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Anything that was thrown, as plain data. What is not an `RrnnError` gets the code `INTERNAL`. */
export function toErrorInfo(error: unknown): ErrorInfo {
  if (!isRrnnError(error)) return { code: "INTERNAL", message: messageOf(error) };
  const { code, message, file } = error;
  return file === undefined ? { code, message } : { code, message, file };
}

/** Throws `ABORTED` once the signal has fired. */
export function throwIfAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw new RrnnError("ABORTED", "The call was cancelled.", { cause: signal.reason });
}
