import { readFile, stat } from "node:fs/promises";
import { isAnyArrayBuffer, isUint8Array } from "node:util/types";
import type { Image } from "@rrnn/align-rotate";
import { checkImage } from "@rrnn/align-rotate/internal";
import { isRrnnError, messageOf, RrnnError } from "@rrnn/core/errors";
import type { DecodedPhoto } from "@rrnn/recognizer/internal";
import { decodeEndlessJpeg, lacksJpegEnd } from "@rrnn/recognizer/internal";
import { fileError, readError, readStart } from "./files";
import { FORMAT_NAMES, type PhotoFormat, sniff } from "./formats";
import { declaredSize, decodeWithMagick, loadMagick } from "./magick-decoder";
import { checkHeader, decodeWithSharp, loadSharp, reduce } from "./sharp-decoder";
import { checkPixelLimit } from "./size";
import { isCameraRaw } from "./tags";

/** A path, the bytes of a file, or pixels. A string is never taken for a URL. */
export type PhotoInput = string | Uint8Array | ArrayBuffer | Blob | Image;

/** A larger file has its header checked before it is read whole. */
const LARGE_FILE_BYTES = 32 * 2 ** 20;
export const HEADER_BYTES = 4096;
const UNNAMED = "The photo";

/** Refuses what can be refused from a file's first bytes. */
export function checkStart(start: Uint8Array, label: string): PhotoFormat {
  if (start.length === 0) throw new RrnnError("FILE_EMPTY", `${label} is empty.`);
  const format = sniff(start);
  if (format === "video") throw new RrnnError("IMAGE_UNSUPPORTED", `${label} is a video, not a photo.`);
  if (!format) throw new RrnnError("IMAGE_UNSUPPORTED", `${label} is not a photo in one of ${FORMAT_NAMES}.`);
  const size = format === "BMP" || format === "PNM" ? declaredSize(start.subarray(0, HEADER_BYTES), format) : undefined;
  if (size) checkPixelLimit(size, label);
  return format;
}

export function damaged(label: string, format: PhotoFormat, cause: unknown): RrnnError {
  if (isRrnnError(cause)) return cause;
  const detail = messageOf(cause)
    .split("\n")[0]
    .replace(/ (`.*' )?@ .*/, "");
  return new RrnnError("IMAGE_DAMAGED", `${label} is a damaged or incomplete ${format} file (${detail}).`, { cause });
}

// Decoders get bytes and not the path: libvips caches by path, and would miss that a file has changed.
export async function readPhoto(path: string): Promise<Uint8Array> {
  try {
    const stats = await stat(path);
    if (!stats.isFile()) {
      throw fileError("FILE_UNREADABLE", path, stats.isDirectory() ? "is a folder." : "is not a regular file.");
    }
    if (stats.size > LARGE_FILE_BYTES) {
      const format = checkStart(await readStart(path, HEADER_BYTES), path);
      if (format !== "BMP" && format !== "PNM" && format !== "HEIC") {
        await checkHeader(path, path).catch((cause) => Promise.reject(damaged(path, format, cause)));
      }
    }
    return await readFile(path);
  } catch (cause) {
    throw isRrnnError(cause) ? cause : readError(path, cause);
  }
}

async function decodeBytes(bytes: Uint8Array, label: string): Promise<DecodedPhoto> {
  const format = checkStart(bytes, label);
  if (format === "TIFF" && isCameraRaw(bytes)) {
    const advice = "Only its preview could be read. Export it as a JPEG.";
    throw new RrnnError("IMAGE_UNSUPPORTED", `${label} is a camera raw file. ${advice}`);
  }
  const needsMagick = format === "HEIC" || format === "BMP" || format === "PNM";
  // Outside the try, so that a broken installation is not blamed on the photo.
  await (needsMagick ? loadMagick() : loadSharp());
  try {
    // Zeros in the place of a JPEG's rest can decode without a complaint.
    if (bytes.at(-1) === 0 && lacksJpegEnd(bytes)) throw new Error("it ends in zeros");
    return await (needsMagick ? decodeWithMagick(bytes, format, label).then(reduce) : decodeWithSharp(bytes, label));
  } catch (cause) {
    const mayBeWhole = !isRrnnError(cause) && lacksJpegEnd(bytes);
    const whole = mayBeWhole && (await decodeEndlessJpeg(bytes, (ended) => decodeWithSharp(ended, label)));
    if (whole) return whole;
    throw damaged(label, format, cause);
  }
}

async function decodeFile(path: string): Promise<DecodedPhoto> {
  try {
    return await decodeBytes(await readPhoto(path), path);
  } catch (error) {
    throw isRrnnError(error) ? Object.assign(error, { file: error.file ?? path }) : error;
  }
}

function checkPixels(image: Image): DecodedPhoto {
  const { width, height, data } = image ?? {};
  if (!(ArrayBuffer.isView(data) && data.BYTES_PER_ELEMENT === 1)) {
    const forms = "a path, a file as a Uint8Array, an ArrayBuffer or a Blob, or { width, height, data }";
    throw new RrnnError("INVALID_ARGUMENT", `A photo is ${forms}.`);
  }
  checkImage(image);
  checkPixelLimit(image, "The image");
  return { image, width, height };
}

/** By tag, as web frameworks bring Blob and File classes of their own. */
export function isBlob(input: unknown): input is Blob {
  return /^\[object (Blob|File)]$/.test(Object.prototype.toString.call(input));
}

/** A worker must be sent the bytes: Node cannot clone a Blob that is backed by a file, or one of another class. */
export async function readBlob(blob: Blob): Promise<Uint8Array> {
  try {
    if (blob.size > LARGE_FILE_BYTES) {
      checkStart(new Uint8Array(await blob.slice(0, HEADER_BYTES).arrayBuffer()), UNNAMED);
    }
    return new Uint8Array(await blob.arrayBuffer());
  } catch (cause) {
    if (isRrnnError(cause)) throw cause;
    throw new RrnnError("FILE_UNREADABLE", `${UNNAMED} cannot be read: ${messageOf(cause)}`, { cause });
  }
}

/**
 * Decodes a photo to upright RGB, whatever its name says it is. Pixels are checked, and passed on as they are.
 *
 * sharp reads JPEG (all EXIF orientations, progressive, CMYK and grey), PNG (alpha, palette and 16-bit), WebP, AVIF,
 * TIFF and GIF, and applies colour profiles other than sRGB and Display P3. ImageMagick reads HEIC, BMP, PGM, PPM and
 * PBM, and applies none. It runs as WebAssembly, several times slower, and its thread keeps the memory of its largest
 * photo. Only the first frame or page is read, and transparent areas become white.
 *
 * A HEIC is turned as its container says. If that says nothing and the file does not declare the MIAF profile, its EXIF
 * orientation is used, as Apple's viewers are reported to do. A JPEG that only draws a warning, or lacks only its end
 * marker, is read; finding out the latter takes two more decodes.
 *
 * Decoding takes 3 bytes a pixel, and twice that for a moment with an EXIF turn. Above 52 megapixels, `image` is
 * reduced, but progressive JPEG, interlaced PNG, AVIF and ImageMagick's formats still need memory for their full size.
 */
export async function decodePhoto(input: PhotoInput): Promise<DecodedPhoto> {
  if (typeof input === "string") return decodeFile(input);
  if (isBlob(input)) return decodeBytes(await readBlob(input), UNNAMED);
  if (isAnyArrayBuffer(input)) return decodeBytes(new Uint8Array(input), UNNAMED);
  return isUint8Array(input) ? decodeBytes(input, UNNAMED) : checkPixels(input);
}
