// Frames from a camera or a network stream.

import { setTimeout as sleep } from "node:timers/promises";
import { RrnnError, throwIfAborted } from "@rrnn/core/errors";
import { checkOptions, is } from "@rrnn/core/internal";
import type { TimedFrame } from "@rrnn/recognizer/internal";
import { MAX_VIDEO_PIXELS, startDecoding } from "./decode";
import { isError, type LogLine } from "./ffmpeg";
import { type LiveSource, liveInput } from "./live-source";

const PATIENCE_SECONDS = 20;
/** These carry no times, and ffmpeg makes up 25 frames a second. */
const UNTIMED_FORMATS = ["mpjpeg", "mjpeg", "h264", "hevc"];

/** Errors use these words and never ffmpeg's, which quote the URL with its password. */
const REASONS: [RegExp, string][] = [
  [/401 Unauthorized|403 Forbidden/i, "refused the name or password"],
  [/404 (Stream )?Not Found/i, "has nothing at that path"],
  [/Server returned \d/, "answered with an error"],
  [/Connection refused/i, "refused the connection"],
  [/Failed to resolve/i, "has a host name that is not known"],
  [/unreachable|No route|timed out/i, "cannot be reached"],
  [/certificate/i, "has a certificate that is not trusted"],
  [/No such file|Could not find video device|device not found|Invalid device index/i, "does not exist"],
  [/Permission denied|not permitted/i, "may not be opened by this user"],
  [/resource busy|already in use/i, "is in use by another program"],
  [/exceeds specified max pixel count/, `has frames of over ${MAX_VIDEO_PIXELS / 1e6} megapixels`],
  [/Protocol not found|Unknown input format/, "is of a kind that this ffmpeg was built without"],
  [/not on whitelist|Invalid data found|matches no streams|Inappropriate ioctl/, "gives no video that can be read"],
];

/**
 * The frames of a camera or a stream as they come, for `watch`. It ends when the stream does. One that does not open,
 * fails or falls silent throws CAMERA_UNAVAILABLE. Leaving the loop, or aborting, lets go of the source. Silent means
 * no frame for 20 seconds.
 */
export async function* readLive(
  source: LiveSource,
  options: { signal?: AbortSignal } = {},
): AsyncGenerator<TimedFrame> {
  const { label, args } = liveInput(source);
  checkOptions("readLive", options, { signal: is.signal });
  const silence = new AbortController();
  const signal = AbortSignal.any([silence.signal, ...(options.signal ? [options.signal] : [])]);
  const patiently = <Result>(waiting: Promise<Result>): Promise<Result> => {
    const timer = setTimeout(() => silence.abort(), 1000 * PATIENCE_SECONDS);
    return waiting.finally(() => clearTimeout(timer));
  };
  let reason: string | undefined;
  const onLog = (line: LogLine): void => {
    if (isError(line)) reason ??= REASONS.find(([pattern]) => pattern.test(line.text))?.[1];
  };
  const decoding = await patiently(startDecoding(args, { rate: Number.POSITIVE_INFINITY, signal, onLog }));
  const { format = "", duration } = decoding.log;
  const recorded = Boolean(duration);
  let start: number | undefined;
  try {
    for (let frame = await patiently(decoding.nextFrame()); frame; frame = await patiently(decoding.nextFrame())) {
      start ??= performance.now() / 1000 - frame.time;
      const now = performance.now() / 1000 - start;
      // HLS comes seconds at a time, and `watch` would drop all but the last frame of each piece.
      if (format === "hls" && !recorded) await sleep(1000 * Math.min(Math.max(frame.time - now, 0), 1));
      if (signal.aborted) break;
      // Joining a stream, and a lost packet, draw complaints that a frame proves harmless.
      reason = undefined;
      yield { ...frame, time: UNTIMED_FORMATS.includes(format) ? now : frame.time, recorded };
    }
    const endedWell = await decoding.succeeded;
    throwIfAborted(options.signal);
    if (endedWell && start !== undefined) return;
    if (silence.signal.aborted) reason = `gave no frame for ${PATIENCE_SECONDS} seconds`;
    reason ??= start === undefined ? "gave no frame" : "broke off";
    throw new RrnnError("CAMERA_UNAVAILABLE", `${label} ${reason}.`);
  } finally {
    await decoding.stop();
  }
}
