import { stat, writeFile } from "node:fs/promises";
import { extname, join, parse } from "node:path";
import { decodePhoto, type PhotoInput } from "./decode";
import { drawFaces, type LabelledBox } from "./draw";
import { fileError, replaceFile } from "./files";
import { loadSharp } from "./sharp-decoder";

const ENCODINGS = new Map<string, "jpeg" | "png" | "webp">([
  [".jpg", "jpeg"],
  [".jpeg", "jpeg"],
  [".png", "png"],
  [".webp", "webp"],
]);

/** The limits of the formats themselves. PNG's is beyond any photo that is read. */
const LONGEST_SIDE = { jpeg: 65_500, webp: 16_383, png: Number.POSITIVE_INFINITY };

/** Leaves room for a suffix under the usual limit of 255 bytes in a file name. */
const LONGEST_STEM_BYTES = 200;

/** The same for every path and link that leads to one file. */
export async function identityOf(path: string): Promise<string | undefined> {
  const stats = await stat(path, { bigint: true }).catch(() => undefined);
  return stats && `${stats.dev}:${stats.ino}`;
}

/**
 * Writes a copy of a photo, upright and with no metadata, with a box and a name on each face.
 *
 * The file's extension chooses JPEG, PNG or WebP. Only its owner may read it, or a folder that is made for it (on
 * Windows, the parent folder decides). Writing over the photo itself is refused, and so is a side over 65,500 pixels
 * for JPEG or 16,383 for WebP. The package has a font for Latin, Greek, Cyrillic, Arabic and Hebrew. Other scripts need
 * a system font, such as Debian's `fonts-noto-cjk`.
 *
 * @example
 * ```ts
 * import { annotatePhoto, createRecognizer, listPhotos } from "@rrnn/node";
 *
 * const { photos, failures } = await listPhotos("album");
 * for (const { error } of failures) console.error(error.message);
 *
 * const recognizer = await createRecognizer();
 * await annotatePhoto(photos[0], await recognizer.detect(photos[0]), "out/faces.jpg");
 * await recognizer.close();
 * ```
 */
export async function annotatePhoto(input: PhotoInput, faces: readonly LabelledBox[], file: string): Promise<void> {
  const encoding = ENCODINGS.get(extname(file).toLowerCase());
  if (!encoding) throw fileError("INVALID_ARGUMENT", file, `must end in ${[...ENCODINGS.keys()].join(", ")}.`);
  const decoded = await decodePhoto(input);
  if (typeof input === "string" && (await identityOf(input)) === (await identityOf(file))) {
    throw fileError("INVALID_ARGUMENT", file, "is the photo itself. Write the annotated copy elsewhere.");
  }
  const { width, height } = decoded.image;
  if (Math.max(width, height) > LONGEST_SIDE[encoding]) {
    const limit = `its format allows ${LONGEST_SIDE[encoding]} a side`;
    throw fileError("IMAGE_TOO_LARGE", file, `would be ${width} x ${height} pixels, and ${limit}.`);
  }
  const data = decoded.image === input ? Uint8Array.from(decoded.image.data) : decoded.image.data;
  await drawFaces({ width, height, data }, faces, width / decoded.width);
  const sharp = await loadSharp();
  const channels = (data.length / (width * height)) as 3 | 4;
  const picture = sharp(data, { raw: { width, height, channels } }).removeAlpha();
  const bytes = await picture.toFormat(encoding, encoding === "png" ? {} : { quality: 90 }).toBuffer();
  await replaceFile(file, (draft) => writeFile(draft, bytes));
}

function stemOf(file: string): string {
  const characters = [...parse(file).name];
  while (Buffer.byteLength(characters.join("")) > LONGEST_STEM_BYTES) characters.pop();
  return characters.join("");
}

/**
 * A path in `folder` for the annotated copy of each input, such as `party.annotated.jpg`. No two are the same, and none
 * is an input. The suffix keeps them off the user's other files.
 */
export async function annotatedPaths(
  inputs: readonly { file: string; kind: string }[],
  folder: string,
): Promise<string[]> {
  const originals = new Set(await Promise.all(inputs.map(({ file }) => identityOf(file))));
  originals.delete(undefined);
  const taken = new Set<string>();
  const uses = new Map<string, number>();
  // Some file systems tell neither case nor the two ways of writing an accent apart.
  const fold = (name: string): string => name.normalize("NFC").toLowerCase();
  const paths: string[] = [];
  for (const { file, kind } of inputs) {
    const stem = stemOf(file);
    const suffix = kind === "video" ? ".annotated.mp4" : ".annotated.jpg";
    let use = uses.get(fold(stem + suffix)) ?? 0;
    let name: string;
    do name = ++use === 1 ? stem + suffix : `${stem}-${use}${suffix}`;
    while (taken.has(fold(name)) || originals.has(await identityOf(join(folder, name))));
    uses.set(fold(stem + suffix), use);
    taken.add(fold(name));
    paths.push(join(folder, name));
  }
  return paths;
}
