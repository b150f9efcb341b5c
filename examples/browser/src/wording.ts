// The library's errors and grades, in words for a visitor.

import type { ErrorCode, Face } from "@rrnn/browser";
import { type ErrorInfo, toErrorInfo } from "@rrnn/core/errors";
import type { SeenFace } from "./state";

export const countOf = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

const NOT_DOWNLOADED = "The face models could not be downloaded. Check your connection, and try again.";

/** For the errors whose own message speaks to a programmer. */
const ADVICE: Partial<Record<ErrorCode, (file: string) => string>> = {
  MODEL_UNAVAILABLE: () => NOT_DOWNLOADED,
  MODEL_DAMAGED: () => NOT_DOWNLOADED,
  WORKER_FAILED: () => "The recognizer stopped, or could not be downloaded. Check your connection, and try again.",
  STORE_FULL: () => "Nothing was saved, as the browser gives this site no more room. Free some space, and try again.",
  STORE_UNAVAILABLE: () => "The browser's storage stopped working. Allow this site to keep data, and reload the page.",
  NO_FACE: (file) => `No face was found in ${file}. Try a closer, sharper or brighter picture.`,
  NO_CLEAR_SUBJECT: (file) => `There are several people in ${file}. Use "Open a photo", and choose the face.`,
};

export const adviceOn = ({ code, message, file }: ErrorInfo): string =>
  ADVICE[code]?.(file ?? "the picture") ?? message;

export const explain = (error: unknown): string => adviceOn(toErrorInfo(error));

/** What someone in front of the camera can do about each flaw. */
const REMEDIES: Record<Face["flaws"][number], string> = {
  "too dark": "add light",
  "washed out": "avoid glare",
  blurred: "hold still",
  pixelated: "come closer",
  noisy: "add light",
  "too small": "come closer",
  "turned away": "face the camera",
  covered: "uncover the face",
};

export const qualityOf = (quality: number): string => `Quality ${Math.round(100 * quality)}%`;

/** The plainest flaw of a face, or else its quality. */
export function hintOn({ flaws: [flaw], quality, track }: SeenFace): string {
  if (!flaw) return qualityOf(quality);
  const text = flaw[0].toUpperCase() + flaw.slice(1);
  return track === undefined ? text : `${text}: ${REMEDIES[flaw]}`;
}

export function labelOf({ name, reason }: SeenFace): string {
  return name ?? (reason === "no match" || reason === "empty gallery" ? "Unknown" : "Not sure");
}
