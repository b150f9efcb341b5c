import type Sharp from "sharp";
import { checkPixelLimit, type DecodedPhoto, reducedSize } from "./size";

let loading: Promise<typeof Sharp> | undefined;

/** Loaded on first use, so that a thread that decodes nothing does not pay for it. */
export function loadSharp(): Promise<typeof Sharp> {
  loading ??= import("sharp").then((module) => module.default);
  return loading;
}

/** Reads the header only. */
export async function checkHeader(source: string | Uint8Array, label: string): Promise<Sharp.Metadata> {
  const sharp = await loadSharp();
  const header = await sharp(source, { failOn: "error", limitInputPixels: false }).metadata();
  checkPixelLimit(header.autoOrient, label);
  return header;
}

/**
 * Applying a colour profile takes several times as long as decoding. It can be left out for the two that cameras and
 * phones write: sRGB changes nothing, and Display P3 has the same tones, with slightly stronger colours.
 */
function isNearSrgb({ space, icc }: Sharp.Metadata): boolean {
  // Newer profiles spell their name in UTF-16.
  const text = icc?.toString("latin1", 0, 1024).replaceAll("\0", "") ?? "";
  return space === "srgb" && /sRGB IEC61966|Display P3/.test(text);
}

export async function decodeWithSharp(bytes: Uint8Array, label: string): Promise<DecodedPhoto> {
  const sharp = await loadSharp();
  const header = await checkHeader(bytes, label);
  const pipeline = sharp(bytes, {
    // This level refuses truncated data, and passes the warnings that many phones' JPEGs raise.
    failOn: "error",
    limitInputPixels: false,
    autoOrient: true,
    ignoreIcc: isNearSrgb(header),
  });
  const reduced = reducedSize(header.autoOrient);
  if (reduced) pipeline.resize({ ...reduced, fit: "fill", kernel: "linear" });
  const { data, info } = await pipeline
    .flatten({ background: "white" })
    .toColourspace("srgb")
    .raw()
    .toBuffer({ resolveWithObject: true });
  return { image: { width: info.width, height: info.height, data }, ...header.autoOrient };
}
