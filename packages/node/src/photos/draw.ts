// Boxes and names, drawn straight into pixels.

import { createRequire } from "node:module";
import type { Box, Image } from "@rrnn/align-rotate";
import { RrnnError } from "@rrnn/core/errors";
import { loadSharp } from "./sharp-decoder";

export interface LabelledBox {
  box: Box;
  /** Null is a stranger, labelled "unknown". Without a name there is no label. */
  name?: string | null;
}

type Colour = readonly [number, number, number];

const NAMED: Colour = [0, 135, 90];
const UNKNOWN: Colour = [200, 85, 0];
const LONGEST_LABEL = 48;
const MOST_INKS = 64;
const recentInks = new Map<string, Image>();
/** libvips refuses text without ink, so every label ends in a tiny, invisible dot. */
const BLANK_INK = '<span size="25%" alpha="1">.</span>';

/** Calls `paint` with the byte offset of each pixel of `box` that is inside the image, and its place in the box. */
function forEachPixel(image: Image, box: Box, paint: (offset: number, column: number, row: number) => void): void {
  const channels = image.data.length / (image.width * image.height);
  for (let y = Math.max(0, box.y); y < Math.min(image.height, box.y + box.height); y++) {
    for (let x = Math.max(0, box.x); x < Math.min(image.width, box.x + box.width); x++) {
      paint((y * image.width + x) * channels, x - box.x, y - box.y);
    }
  }
}

function fill(image: Image, box: Box, colour: Colour): void {
  forEachPixel(image, box, (offset) => image.data.set(colour, offset));
}

function outline(image: Image, { x, y, width, height }: Box, stroke: number, colour: Colour): void {
  for (const top of [y, y + height - stroke]) fill(image, { x, y: top, width, height: stroke }, colour);
  for (const left of [x, x + width - stroke]) fill(image, { x: left, y, width: stroke, height }, colour);
}

/** How much ink each pixel of the text has, a byte a pixel. */
async function renderText(text: string, size: number): Promise<Image> {
  const characters = [...text.replace(/[\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}\s]+/gu, " ")];
  const shown = characters.length > LONGEST_LABEL ? [...characters.slice(0, LONGEST_LABEL - 1), "…"] : characters;
  // Pango reads markup.
  const markup = shown.join("").replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
  // Servers often have no fonts. Scripts that this one lacks come from the system's.
  const fontfile = createRequire(import.meta.url).resolve("dejavu-fonts-ttf/ttf/DejaVuSans.ttf");
  const sharp = await loadSharp();
  const { data, info } = await sharp({ text: { text: `${markup}${BLANK_INK}`, font: `DejaVu Sans ${size}`, fontfile } })
    .extractChannel(0)
    .raw()
    .toBuffer({ resolveWithObject: true });
  return { width: info.width, height: info.height, data };
}

/** A video asks for the same few labels in every frame. */
async function inkOf(text: string, size: number): Promise<Image> {
  const key = `${size} ${text}`;
  const ink = recentInks.get(key) ?? (await renderText(text, size));
  if (recentInks.size >= MOST_INKS) recentInks.clear();
  recentInks.set(key, ink);
  return ink;
}

function drawLabel(image: Image, box: Box, ink: Image, size: number, colour: Colour): void {
  const margin = Math.ceil(size / 4);
  const width = ink.width + 2 * margin;
  const height = Math.max(size, ink.height) + 2 * margin;
  const x = Math.max(0, Math.min(box.x, image.width - width));
  const y = Math.max(0, box.y >= height ? box.y - height : Math.min(box.y + box.height, image.height - height));
  fill(image, { x, y, width, height }, colour);
  const text = { x: x + margin, y: y + ((height - ink.height) >> 1), width: ink.width, height: ink.height };
  forEachPixel(image, text, (offset, column, row) => {
    const white = ink.data[row * ink.width + column] / 255;
    for (let channel = 0; channel < 3; channel++) {
      image.data[offset + channel] = colour[channel] + white * (255 - colour[channel]);
    }
  });
}

/** Draws on `image` itself. `scale` takes the boxes to its pixels. */
export async function drawFaces(image: Image, faces: readonly LabelledBox[], scale = 1): Promise<void> {
  if (!Array.isArray(faces) || !faces.every((face) => face?.box)) {
    throw new RrnnError("INVALID_ARGUMENT", "Expected an array of faces to draw, each as { box, name? }.");
  }
  const side = Math.max(image.width, image.height);
  const marks = faces.map(({ box, name }) => {
    const [x, y, width, height] = [box.x, box.y, box.width, box.height].map((value) => Math.round(value * scale));
    const size = Math.round(Math.max(12, side / 100, Math.min(width / 6, side / 30)));
    const label = name === null ? "unknown" : name;
    return { box: { x, y, width, height }, size, label, colour: name === null ? UNKNOWN : NAMED };
  });
  for (const { box, size, colour } of marks) outline(image, box, Math.max(2, Math.round(size / 7)), colour);
  // After all of the boxes, so that none is drawn across a name.
  for (const { box, size, label, colour } of marks) {
    if (label) drawLabel(image, box, await inkOf(label, size), size, colour);
  }
}
