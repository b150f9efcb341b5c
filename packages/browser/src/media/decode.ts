// Files and bitmaps to pixels. It needs no DOM, so it runs in the worker.

import type { Image } from "@rrnn/align-rotate";
import { isRrnnError, messageOf, RrnnError } from "@rrnn/core/errors";
import { type DecodedPhoto, decodeEndlessJpeg, lacksJpegEnd } from "@rrnn/recognizer/internal";
import { isCutShort, MAY_BE_CUT } from "./endings";

/** What a worker can be sent. */
export type PortablePhoto = Blob | ImageBitmap | Image;

/** The largest canvas that every browser allows. A larger photo is reduced to it. */
const MOST_PIXELS = 4096 * 4096;

export function otherOriginError(label: string, cause: unknown): RrnnError {
  const advice = 'Set crossOrigin="anonymous" before its src, and have its server allow CORS.';
  const message = `${label} comes from another origin, so the browser hides its pixels. ${advice}`;
  return new RrnnError("FILE_UNREADABLE", message, { cause });
}

/** To foil fingerprinting, some browsers give noise for a canvas's pixels. Others change only the last bits, which is harmless. */
function checkCanvasIsReadable(label: string): void {
  const context = new OffscreenCanvas(2, 2).getContext("2d", { willReadFrequently: true });
  if (!context) return;
  context.fillRect(0, 0, 2, 2);
  const isBlack = (value: number, at: number): boolean => at % 4 === 3 || value < 8;
  if (context.getImageData(0, 0, 2, 2).data.every(isBlack)) return;
  const cause = "this browser hides the pixels of every canvas, as Firefox does with privacy.resistFingerprinting";
  throw new RrnnError("FILE_UNREADABLE", `${label} cannot be read: ${cause}. Exempt this site, or turn that off.`);
}

/** Fresh memory costs a sixth of decoding, and photos and frames tend to come in one size. */
let lastContext: WeakRef<OffscreenCanvasRenderingContext2D> | undefined;

function contextOf(width: number, height: number): OffscreenCanvasRenderingContext2D | null {
  const last = lastContext?.deref();
  // Another origin's pixels spoil a canvas for good, so it is kept only once it has been read.
  lastContext = undefined;
  if (last?.canvas.width === width && last.canvas.height === height && !last.isContextLost?.()) return last;
  return new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
}

export function pixelsOf(source: CanvasImageSource, fullWidth: number, fullHeight: number, label: string): Image {
  checkCanvasIsReadable(label);
  const scale = Math.min(1, Math.sqrt(MOST_PIXELS / (fullWidth * fullHeight)));
  const [width, height] = [fullWidth, fullHeight].map((side) => Math.max(1, Math.floor(side * scale)));
  const context = contextOf(width, height);
  if (!context) throw new RrnnError("IMAGE_TOO_LARGE", `${label} needs a canvas larger than this browser allows.`);
  // Transparent parts show as they would on a page.
  context.fillStyle = "white";
  context.fillRect(0, 0, width, height);
  context.imageSmoothingQuality = "high";
  context.drawImage(source, 0, 0, width, height);
  try {
    const { data } = context.getImageData(0, 0, width, height);
    lastContext = new WeakRef(context);
    return { width, height, data };
  } catch (cause) {
    if ((cause as Error).name === "SecurityError") throw otherOriginError(label, cause);
    throw new RrnnError("IMAGE_TOO_LARGE", `${label} could not be read from a canvas: ${messageOf(cause)}`, { cause });
  }
}

/** Closes the bitmap. */
function decodeBitmap(bitmap: ImageBitmap, label: string): DecodedPhoto {
  const { width, height } = bitmap;
  try {
    return { image: pixelsOf(bitmap, width, height, label), width, height };
  } finally {
    bitmap.close();
  }
}

/** The start of the file type box of what phones save. */
const HEIC = /^.{4}ftyphe[iv][cmsx]/s;

async function decodeHeic(file: Blob, label: string): Promise<DecodedPhoto> {
  const bitmap = await createImageBitmap(file).catch((cause: unknown) => {
    const message = `${label} is a HEIC photo, which this browser could not decode. Convert it to JPEG first.`;
    throw new RrnnError("IMAGE_UNSUPPORTED", message, { cause });
  });
  return decodeBitmap(bitmap, label);
}

async function decodeFile(file: Blob, label: string): Promise<DecodedPhoto> {
  if (file.size === 0) throw new RrnnError("FILE_EMPTY", `${label} is empty.`);
  const refuse = (cause?: unknown): never => {
    const advice = "Every browser reads JPEG, PNG, WebP, GIF and BMP; few read HEIC or TIFF.";
    const message = `${label} is damaged, too large, or not a photo that this browser can decode. ${advice}`;
    throw new RrnnError("IMAGE_UNSUPPORTED", message, { cause });
  };
  // This turns the photo as its EXIF orientation says.
  const decode = async (blob: Blob): Promise<DecodedPhoto> =>
    decodeBitmap(await createImageBitmap(blob).catch(refuse), label);
  const read = async (blob: Blob): Promise<Uint8Array> => new Uint8Array(await blob.arrayBuffer().catch(refuse));
  const [start, end] = await Promise.all([read(file.slice(0, 12)), read(file.slice(-2))]);
  if (HEIC.test(String.fromCharCode(...start))) return decodeHeic(file, label);
  if (!MAY_BE_CUT.test(String.fromCharCode(...start.subarray(0, 4), ...end))) return decode(file);
  const bytes = await read(file);
  if (lacksJpegEnd(bytes)) {
    checkCanvasIsReadable(label);
    return (await decodeEndlessJpeg(bytes, (ended) => decode(new Blob([ended])))) ?? refuse();
  }
  return isCutShort(bytes) ? refuse() : decode(file);
}

/** Closes a bitmap that it is given. */
export async function decodePhoto(photo: PortablePhoto): Promise<DecodedPhoto> {
  if ("data" in photo) return { image: photo, width: photo.width, height: photo.height };
  if ("close" in photo) return decodeBitmap(photo, "The photo");
  const { name } = photo as Partial<File>;
  return decodeFile(photo, name ?? "The photo").catch((error) => {
    throw name && isRrnnError(error) ? Object.assign(error, { file: name }) : error;
  });
}
