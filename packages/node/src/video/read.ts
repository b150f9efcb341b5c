// A video file as frames, and what can be wrong with one.

import { createReadStream } from "node:fs";
import { access, constants, stat } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { RrnnError, throwIfAborted } from "@rrnn/core/errors";
import { checkOptions, is } from "@rrnn/core/internal";
import { FRAME_RATE, type ReadVideoOptions, type TimedFrame } from "@rrnn/recognizer/internal";
import { fileError, readError } from "../photos/files";
import { MAX_VIDEO_PIXELS, startDecoding } from "./decode";
import { inputFile } from "./ffmpeg";

async function checkFile(file: string): Promise<void> {
  if (typeof file !== "string") throw new RrnnError("INVALID_ARGUMENT", "A video is a path, or a stream of frames.");
  const stats = await access(file, constants.R_OK)
    .then(() => stat(file))
    .catch((cause) => Promise.reject(readError(file, cause)));
  if (!stats.isFile()) throw fileError("FILE_UNREADABLE", file, "is not a file.");
  if (stats.size === 0) throw fileError("FILE_EMPTY", file, "is empty.");
}

/** ffmpeg takes the end of a GIF for the end of its frames, and does not mind when the closing mark is missing. */
async function isCutGif(file: string): Promise<boolean> {
  const start = Math.max(0, (await stat(file)).size - 64);
  return !(await buffer(createReadStream(file, { start }))).includes("\0;");
}

function unreadable(file: string, problem = "it has no frames"): RrnnError {
  if (/exceeds specified max pixel count/.test(problem)) {
    return fileError("LIMIT_EXCEEDED", file, `has frames of over ${MAX_VIDEO_PIXELS / 1e6} megapixels.`);
  }
  if (/matches no streams/.test(problem)) return fileError("VIDEO_UNSUPPORTED", file, "has no picture.");
  if (/not on whitelist|Invalid data found|Decoder .*not found|no decoder found/i.test(problem)) {
    const known = "MP4, MOV, MKV, WebM, AVI, GIF, MPEG, FLV, WMV or Ogg";
    return fileError("VIDEO_UNSUPPORTED", file, `is not a video that can be read (${known}).`);
  }
  return fileError("VIDEO_DAMAGED", file, `is damaged, and no frame could be read: ${problem}`);
}

/**
 * The frames of a video as it is displayed; by default, all of them. A damaged file gives the frames that could be
 * read, and then throws VIDEO_DAMAGED. Leaving the loop, or aborting, ends ffmpeg.
 *
 * MP4, MOV, MKV, WebM, AVI, GIF and MPEG streams are tested, and FLV, WMV and Ogg are passed to ffmpeg too. Rotation,
 * non-square pixels and variable frame rates are honoured, and HDR (PQ and HLG) is mapped to an ordinary screen's
 * range. URLs and playlists are refused, and frames over 40 megapixels give `LIMIT_EXCEEDED`.
 */
export async function* readVideo(file: string, options: ReadVideoOptions = {}): AsyncGenerator<TimedFrame> {
  checkOptions("readVideo", options, { rate: FRAME_RATE, signal: is.signal });
  const { rate = Number.POSITIVE_INFINITY, signal } = options;
  await checkFile(file);
  const { log, nextFrame, succeeded, stop } = await startDecoding(inputFile(file), { rate, signal });
  try {
    let reached: number | undefined;
    for (let frame = await nextFrame(); frame && !signal?.aborted; frame = await nextFrame()) {
      reached = frame.time;
      yield { ...frame, recorded: true };
    }
    const endedWell = await succeeded;
    throwIfAborted(signal);
    if (reached === undefined) throw unreadable(file, log.problem);
    if (log.format === "gif" && (await isCutGif(file))) log.problem ??= "its end is missing";
    if (endedWell && !log.problem) return;
    const reason = log.problem ?? "ffmpeg stopped early";
    throw fileError("VIDEO_DAMAGED", file, `is damaged (${reason}). It was read to ${reached.toFixed(1)} s.`);
  } finally {
    await stop();
  }
}
