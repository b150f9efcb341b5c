import sharp, { type Sharp } from "sharp";
import { demoPhotos } from "./data";

/** Squares of the third demo photo, each around one of its three people. */
const SQUARES = [
  { left: 480, top: 270, width: 440, height: 440 },
  { left: 970, top: 170, width: 440, height: 440 },
  { left: 1390, top: 230, width: 440, height: 440 },
];

/** A 250 px portrait of person 0, 1 or 2, to be encoded or changed further. */
export async function portrait(person: number): Promise<Sharp> {
  return sharp(await sharp(demoPhotos[2]).extract(SQUARES[person]).resize(250).png().toBuffer());
}

/** The three of them, from left to right. */
export function groupPhoto(): Sharp {
  return sharp(demoPhotos[2]).extract({ left: 400, top: 100, width: 1500, height: 700 }).resize(600);
}

export function blankPhoto(width = 120, height = 90): Sharp {
  return sharp({ create: { width, height, channels: 3, background: "#789" } });
}
