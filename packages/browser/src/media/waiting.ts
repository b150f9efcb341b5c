// Waits for the state of a media element, and never for ever.

import { RrnnError, throwIfAborted } from "@rrnn/core/errors";

/** How long an element may take to load, or to seek. */
export const PATIENCE_SECONDS = 10;

/** Whether `isDone` became true in time. It is asked after each of `events`, and may throw. */
export async function until(
  element: EventTarget,
  events: readonly string[],
  isDone: () => boolean,
  signal?: AbortSignal,
): Promise<boolean> {
  const finished = new AbortController();
  let late = false;
  let wake = (): void => {};
  const timer = setTimeout(() => {
    late = true;
    wake();
  }, 1000 * PATIENCE_SECONDS);
  for (const event of events) element.addEventListener(event, () => wake(), { signal: finished.signal });
  signal?.addEventListener("abort", () => wake(), { signal: finished.signal });
  try {
    while (!isDone()) {
      throwIfAborted(signal);
      if (late) return false;
      await new Promise<void>((resolve) => (wake = resolve));
    }
    return true;
  } finally {
    clearTimeout(timer);
    finished.abort();
  }
}

export const notReady = (message: string): RrnnError => new RrnnError("VIDEO_NOT_READY", message);

export function throwIfFailed({ error }: HTMLVideoElement, label: string): void {
  if (!error) return;
  if (error.code === error.MEDIA_ERR_SRC_NOT_SUPPORTED) {
    throw new RrnnError("VIDEO_UNSUPPORTED", `${label} is missing, or is not a video that this browser can play.`);
  }
  throw new RrnnError("VIDEO_DAMAGED", `${label} stopped loading or is damaged (${error.message}).`);
}

/** Resolves once the video shows a frame. */
export async function frameReady(video: HTMLVideoElement, label: string, signal?: AbortSignal): Promise<void> {
  const hasFrame = (): boolean => {
    throwIfFailed(video, label);
    const source = video.srcObject;
    if (!source && !video.src && !video.querySelector("source")) throw notReady(`${label} has no source.`);
    if (source instanceof MediaStream && !source.getVideoTracks().some(({ readyState }) => readyState === "live")) {
      throw notReady(`${label} has no live video track. The camera may have been stopped.`);
    }
    return video.readyState >= video.HAVE_CURRENT_DATA && !video.seeking;
  };
  if (!(await until(video, ["loadeddata", "canplay", "seeked", "error"], hasFrame, signal))) {
    throw notReady(`${label} gave no frame in ${PATIENCE_SECONDS} seconds. Await its play() first.`);
  }
  if (video.videoWidth === 0)
    throw new RrnnError("VIDEO_UNSUPPORTED", `${label} has no picture that this browser can show.`);
}
