// How the default search does on small faces in a large photo, and on pictures with no face.
// Usage: npx tsx examples/rotate/sizes.ts <folder with lfw/> <folder of pictures with no face>

import { join } from "node:path";
import { type Face, type Image, Picture } from "@rrnn/align-rotate";
import { centreOf, distanceBetween, wrapDegrees } from "@rrnn/align-rotate/internal";
import { createRandom } from "@rrnn/core/contracts";
import { readLfw, samplesOf } from "@rrnn/datasets";
import { createEngine, decodePhoto, listPhotos } from "@rrnn/node";
import { exitWithUsage, requireData } from "../support/data";

/** The usual width of the face in a 250 px LFW photo. */
const LFW_FACE = 108;
const CROPS_EACH = 8;

const USAGE = "examples/rotate/sizes.ts DATA FOLDER_OF_PICTURES_WITH_NO_FACE";
const data = requireData(USAGE, process.argv[2], ["lfw"]);
const faceless = process.argv[3] ?? exitWithUsage(USAGE);
const engine = await createEngine();
const random = createRandom(1);
// The first two folds were used to choose the search's settings.
const portraits = random.shuffle(samplesOf((await readLfw(join(data, "lfw"))).protocol.folds.slice(2)));

/** Pastes portraits on a grid, and counts those found once, in their place and the right way up. */
async function searchCollage(width: number, height: number, faceWidth: number, turned: boolean): Promise<number[]> {
  const collage: Image = { width, height, data: new Uint8Array(width * height * 3).fill(128) };
  const size = Math.round((250 * faceWidth) / LFW_FACE);
  const cell = Math.max(size, Math.round(width / 14));
  const placed: { x: number; y: number; roll: number }[] = [];
  for (let y = 0; y + cell <= height; y += cell) {
    for (let x = 0; x + cell <= width; x += cell) {
      const [left, top] = [x + random.integer(cell - size + 1), y + random.integer(cell - size + 1)];
      const roll = turned ? random.integer(360) : 0;
      const { image } = await decodePhoto(portraits[random.integer(portraits.length)].file);
      const tile = new Picture(image).draw({ centre: { x: 125, y: 125 }, span: 250, size, roll: -roll });
      for (let row = 0; row < size; row++) {
        collage.data.set(tile.data.subarray(row * size * 3, (row + 1) * size * 3), ((top + row) * width + left) * 3);
      }
      placed.push({ x: left + size / 2, y: top + size / 2, roll });
    }
  }
  const faces = await engine.detect(collage);
  const fits = (place: (typeof placed)[number], { box, roll }: Face): boolean =>
    distanceBetween(centreOf(box), place) < faceWidth / 3 && Math.abs(wrapDegrees(roll - place.roll)) < 45;
  return [placed.filter((place) => faces.filter((face) => fits(place, face)).length === 1).length, placed.length];
}

for (const [label, faceWidth, turned, collages] of [
  ["56 px, upright", 56, false, 3],
  ["50 px (1/80), upright", 50, false, 3],
  ["333 px (1/12), any angle", 333, true, 10],
] as const) {
  let [found, total] = [0, 0];
  for (let round = 0; round < collages; round++) {
    const [more, outOf] = await searchCollage(4000, 3000, faceWidth, turned);
    [found, total] = [found + more, total + outOf];
  }
  console.log(`Faces of ${label}, in 4000x3000 collages: ${found} of ${total} found.`);
}

const counts = { whole: [0, 0], crops: [0, 0] };
const count = async (kind: keyof typeof counts, image: Image): Promise<void> => {
  counts[kind][0] += (await engine.detect(image)).length > 0 ? 1 : 0;
  counts[kind][1]++;
};
for (const file of (await listPhotos(faceless)).photos) {
  const { image } = await decodePhoto(file);
  await count("whole", image);
  const picture = new Picture(image);
  for (let crop = 0; crop < CROPS_EACH; crop++) {
    const span = (0.2 + 0.8 * random.next()) * Math.min(image.width, image.height);
    const [x, y] = [image.width, image.height].map((side) => span / 2 + random.next() * (side - span));
    await count("crops", picture.draw({ centre: { x, y }, span, size: 250, roll: 0 }));
  }
}
console.log(
  `With no face, yet yielding one: ${counts.whole.join(" of ")} pictures, ${counts.crops.join(" of ")} crops.`,
);
await engine.close();
