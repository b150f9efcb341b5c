import { lstat } from "node:fs/promises";
import { type Box, type Image, Picture } from "@rrnn/align-rotate";
import type { TaskOptions } from "@rrnn/core/contracts";
import { RrnnError } from "@rrnn/core/errors";
import { checkOptions, is } from "@rrnn/core/internal";
import { runBatch } from "@rrnn/recognizer";
import { annotatePhoto } from "../photos/annotate";
import { decodePhoto, type PhotoInput } from "../photos/decode";
import { drawFaces } from "../photos/draw";
import { fileError } from "../photos/files";

/** A face of `recognizer.cluster`'s result. `index` is its photo's place among the inputs. */
interface SheetFace {
  index: number;
  box: Box;
  roll: number;
}

interface Row {
  label: string;
  faces: SheetFace[];
}

const TILE = 96;
const CELL = TILE + 4;
const LABEL_HEIGHT = 28;
const COLUMNS = 12;
/** Keeps the sheet under the 16,383 pixels that WebP allows. */
const MOST_ROWS = 127;
const WIDTH = COLUMNS * CELL;
const ROW_HEIGHT = LABEL_HEIGHT + CELL;

/** A row for each person, with faces from across their photos. Those seen only once share the last rows. */
function layOut(clusters: readonly (readonly SheetFace[])[]): Row[] {
  const rows = clusters.flatMap((faces, number): Row[] => {
    const shown = Math.min(COLUMNS, faces.length);
    const spread = Array.from({ length: shown }, (_, at) => faces[Math.floor((at * faces.length) / shown)]);
    return faces.length > 1 ? [{ label: `Cluster ${number}: ${faces.length} faces`, faces: spread }] : [];
  });
  const lone = clusters.filter((faces) => faces.length === 1).flat();
  for (let first = 0; first < lone.length; first += COLUMNS) {
    rows.push({ label: "Seen once", faces: lone.slice(first, first + COLUMNS) });
  }
  if (rows.length === 0) return [{ label: "No faces", faces: [] }];
  if (rows.length <= MOST_ROWS) return rows;
  return [...rows.slice(0, MOST_ROWS - 1), { label: `${rows.length - MOST_ROWS + 1} more rows not shown`, faces: [] }];
}

function paste(sheet: Image, tile: Image, left: number, top: number): void {
  for (let row = 0; row < TILE; row++) {
    sheet.data.set(tile.data.subarray(row * TILE * 3, (row + 1) * TILE * 3), ((top + row) * WIDTH + left) * 3);
  }
}

/** Throws unless a sheet may be written at `file`. It never replaces a file, which could be one of the photos. */
export async function checkSheetPath(file: string): Promise<void> {
  if (!/\.(jpe?g|png|webp)$/i.test(file)) {
    throw new RrnnError("INVALID_ARGUMENT", `${file} must end in .jpg, .png or .webp.`);
  }
  if (await lstat(file).catch(() => undefined)) {
    throw fileError("FILE_UNWRITABLE", file, "exists. Delete it, or choose another name for the sheet.");
  }
}

/**
 * Draws the `clusters` that `recognizer.cluster(photos)` found. A photo that can no longer be read leaves a gap. It
 * shows up to 12 faces of each person in up to 127 rows, and never replaces a file.
 */
export async function writeContactSheet(
  photos: readonly PhotoInput[],
  clusters: readonly (readonly SheetFace[])[],
  file: string,
  options: TaskOptions = {},
): Promise<void> {
  checkOptions("writeContactSheet", options, is.TASK);
  await checkSheetPath(file);
  const rows = layOut(clusters);
  const height = rows.length * ROW_HEIGHT;
  const sheet = { width: WIDTH, height, data: new Uint8Array(WIDTH * height * 3).fill(255) };
  const tiles = rows.flatMap(({ faces }, row) =>
    faces.map((face, column) => ({ ...face, left: column * CELL, top: row * ROW_HEIGHT + LABEL_HEIGHT })),
  );

  const drawPhoto = async (index: number): Promise<void> => {
    const { image, width } = await decodePhoto(photos[index]);
    const picture = new Picture(image);
    const scale = image.width / width;
    for (const { box, roll, left, top } of tiles.filter((tile) => tile.index === index)) {
      const centre = { x: (box.x + box.width / 2) * scale, y: (box.y + box.height / 2) * scale };
      const span = 1.5 * Math.max(box.width, box.height) * scale;
      paste(sheet, picture.draw({ centre, span, roll, size: TILE }), left, top);
    }
  };
  const needed = [...new Set(tiles.map(({ index }) => index))];
  for await (const _outcome of runBatch(needed, drawPhoto, { concurrency: 2, ...options }));

  for (const [row, { label }] of rows.entries()) {
    const data = sheet.data.subarray(row * ROW_HEIGHT * WIDTH * 3, (row + 1) * ROW_HEIGHT * WIDTH * 3);
    const strip = { width: WIDTH, height: ROW_HEIGHT, data };
    await drawFaces(strip, [{ box: { x: 0, y: LABEL_HEIGHT - 2, width: TILE, height: 2 }, name: label }]);
  }
  await annotatePhoto(sheet, [], file);
}
