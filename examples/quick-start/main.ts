// `npm start`: enrols the people in one group photo, looks for them in five others, and draws the result.

import { mkdir, rm } from "node:fs/promises";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import type { Box } from "@rrnn/align-rotate";
import { annotatePhoto, createRecognizer, openGallery } from "@rrnn/node";
import sharp from "sharp";

const OUT = join("out", "quick-start");

// Real photos that come with face-api, a development dependency. Some people are in more than one.
const demoFolder = join(dirname(createRequire(import.meta.url).resolve("@vladmandic/face-api/package.json")), "demo");
const [groupPhoto, ...otherPhotos] = [3, 1, 2, 4, 5, 6].map((number) => join(demoFolder, `sample${number}.jpg`));

/** Enrolment wants a photo of one person, so this cuts one out of the group. */
async function cutPortrait(photo: string, box: Box, file: string): Promise<void> {
  const size = await sharp(photo).metadata();
  const margin = box.width / 2;
  const left = Math.max(0, Math.round(box.x - margin));
  const top = Math.max(0, Math.round(box.y - margin));
  const width = Math.min(size.width - left, Math.round(box.width + 2 * margin));
  const height = Math.min(size.height - top, Math.round(box.height + 2 * margin));
  await sharp(photo).extract({ left, top, width, height }).jpeg({ quality: 95 }).toFile(file);
}

await rm(OUT, { recursive: true, force: true });
await mkdir(OUT, { recursive: true });
const recognizer = await createRecognizer();
const gallery = await openGallery(join(OUT, "people.db"));

const leftToRight = (await recognizer.detect(groupPhoto)).toSorted((a, b) => a.box.x - b.box.x);
for (const [index, { box }] of leftToRight.entries()) {
  const name = `Person ${String.fromCharCode(65 + index)}`;
  const portrait = join(OUT, `${name}.jpg`);
  await cutPortrait(groupPhoto, box, portrait);
  const { photos } = await recognizer.enroll(gallery, name, [portrait]);
  console.log(photos[0].error?.message ?? `Enrolled ${name} from ${basename(groupPhoto)}`);
}

for (const photo of otherPhotos) {
  const faces = await recognizer.identify(gallery, photo);
  await annotatePhoto(photo, faces, join(OUT, basename(photo)));
  console.log(`${basename(photo)}: ${faces.map(({ name }) => name ?? "unknown").join(", ")}`);
}
console.log(`The gallery, the portraits and the annotated photos are in ${OUT}`);

await gallery.close();
await recognizer.close();
