// What a page has, as what a worker can be sent.

import type { Image } from "@rrnn/align-rotate";
import { checkImage } from "@rrnn/align-rotate/internal";
import { messageOf, RrnnError } from "@rrnn/core/errors";
import { snapshotOf } from "@rrnn/recognizer/internal";
import { otherOriginError, type PortablePhoto } from "./decode";
import { createPlayer } from "./player";
import { frameReady, PATIENCE_SECONDS, until } from "./waiting";

/**
 * A file or its bytes, pixels, or anything that a canvas can draw. A video or a stream gives its current frame.
 *
 * An `<img>` is read once it has loaded, and a canvas as it is at the call. A file is turned by its EXIF orientation.
 * One that is damaged or cut short, or that the browser cannot decode, gives `IMAGE_UNSUPPORTED`. A photo over 16
 * megapixels is decoded whole and then reduced to 16, the largest canvas that every browser allows. Boxes are in the
 * source's own pixels, whatever its size on the page.
 *
 * As a video, a `File` or `Blob` is read whole, as fast as possible. A `<video>` or a `MediaStream` is read as it
 * plays, and an element must be playing at the start. One with no source, a stopped stream, or no frame within 10
 * seconds gives `VIDEO_NOT_READY`.
 */
export type PhotoInput =
  | Blob
  | Uint8Array
  | ArrayBuffer
  | Image
  | HTMLImageElement
  | HTMLCanvasElement
  | HTMLVideoElement
  | OffscreenCanvas
  | ImageBitmap
  | VideoFrame
  | MediaStream;

/** By tag, as `instanceof` fails for an element of another frame, and workers lack these classes. */
export function kindOf(input: unknown): string {
  return Object.prototype.toString.call(input).slice("[object ".length, -1);
}

export function labelOf(input: PhotoInput): string | undefined {
  return kindOf(input) === "File" ? (input as File).name : undefined;
}

/** Copies at once what a page may refill or draw on. */
export function copyOf<Input>(input: Input): Input {
  const canvas = input as OffscreenCanvas;
  if (!/Canvas/.test(kindOf(input)) || canvas.width * canvas.height === 0) return snapshotOf(input);
  const copy = new OffscreenCanvas(canvas.width, canvas.height);
  copy.getContext("2d")?.drawImage(canvas, 0, 0);
  return copy as Input;
}

async function snapshot(source: ImageBitmapSource): Promise<ImageBitmap> {
  return createImageBitmap(source).catch((cause: unknown) => {
    throw new RrnnError("INVALID_ARGUMENT", `The ${kindOf(source)} is empty or closed (${messageOf(cause)})`, {
      cause,
    });
  });
}

async function imageSnapshot(image: HTMLImageElement, signal?: AbortSignal): Promise<ImageBitmap> {
  if (!(await until(image, ["load", "error"], () => image.complete, signal))) {
    const hint = image.loading === "lazy" ? " A lazy image loads only when it comes into view." : "";
    throw new RrnnError("FILE_UNREADABLE", `The image did not load in ${PATIENCE_SECONDS} seconds.${hint}`);
  }
  if (image.naturalWidth > 0) return snapshot(image);
  const cause = image.currentSrc ? `${image.currentSrc.slice(0, 200)} is missing or is not a photo` : "it has no src";
  throw new RrnnError("FILE_UNREADABLE", `The image did not load: ${cause}.`);
}

async function videoSnapshot(video: HTMLVideoElement, signal?: AbortSignal): Promise<ImageBitmap> {
  await frameReady(video, "The video", signal);
  if (video.paused && video.played.length === 0 && !video.srcObject) {
    // Chromium says that it has a frame, but decodes none until the video plays or seeks.
    Object.assign(video, { currentTime: video.currentTime });
    await frameReady(video, "The video", signal);
  }
  // Through a canvas, as Firefox's createImageBitmap ignores a video's rotation.
  const canvas = new OffscreenCanvas(video.videoWidth, video.videoHeight);
  canvas.getContext("2d")?.drawImage(video, 0, 0, canvas.width, canvas.height);
  return snapshot(canvas);
}

async function toPortable(input: PhotoInput, signal?: AbortSignal): Promise<PortablePhoto> {
  switch (kindOf(input)) {
    case "File":
    case "Blob":
      return input as Blob;
    case "Uint8Array":
    case "ArrayBuffer":
      return new Blob([input as ArrayBuffer]);
    case "HTMLImageElement":
      return imageSnapshot(input as HTMLImageElement, signal);
    case "HTMLVideoElement":
      return videoSnapshot(input as HTMLVideoElement, signal);
    case "MediaStream": {
      const { video, release } = createPlayer(input as MediaStream);
      return videoSnapshot(video, signal).finally(release);
    }
    case "HTMLCanvasElement":
    case "OffscreenCanvas":
    case "ImageBitmap":
    case "VideoFrame":
      return snapshot(input as ImageBitmapSource);
  }
  if (typeof input !== "object" || input === null || !("data" in input)) {
    const advice = typeof input === "string" ? " For a URL, pass `await (await fetch(url)).blob()`." : "";
    const kinds = "a File, a Blob, bytes, an image, a canvas, a video, a stream or { width, height, data }";
    throw new RrnnError("INVALID_ARGUMENT", `A photo is ${kinds}, not ${kindOf(input)}.${advice}`);
  }
  checkImage(input);
  // A copy, as the caller may draw the next frame into it while this one waits its turn.
  return { width: input.width, height: input.height, data: new Uint8Array(input.data) };
}

/** Gives `use` the input as it is now. The caller's own object is never changed or closed. */
export async function withPortable<Result>(
  input: PhotoInput,
  signal: AbortSignal | undefined,
  use: (photo: PortablePhoto) => Promise<Result>,
): Promise<Result> {
  const photo = await toPortable(input, signal);
  try {
    return await use(photo);
  } catch (error) {
    // The browser refuses to send such a bitmap to a worker.
    if ((error as Error).name === "DataCloneError" && "close" in photo) throw otherOriginError("The photo", error);
    throw error;
  } finally {
    if ("close" in photo) photo.close();
  }
}
