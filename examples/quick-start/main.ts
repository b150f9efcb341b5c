// `npm start`: finds enrolled people in other photos and in a turned one, and then sorts the photos into an album.

import { mkdir, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { openAlbum } from "@rrnn/album";
import { annotatePhoto, createRecognizer, openGallery } from "@rrnn/node";
import sharp from "sharp";
import { cutPortraits, groupPhoto, placeOnSheet, sheetOf } from "./photos";

const out = (name: string): string => join("out", "quick-start", name);
const ENROLLED = { "Person A": "001.jpg", "Person B": "036.jpg", "Person C": "057.jpg", "Person D": "073.jpg" };
const TURN = 130;

await rm(out(""), { recursive: true, force: true });
await mkdir(out("photos"), { recursive: true });
const photos = await cutPortraits(out("photos"));
const recognizer = await createRecognizer();
const gallery = await openGallery(out("people.db"));

console.log(`1. Enrol four people from one photo each, and look for them in ${photos.length} small portraits.`);
for (const [name, file] of Object.entries(ENROLLED)) await recognizer.enroll(gallery, name, out(`photos/${file}`));
const named = [];
for await (const { index, faces = [] } of recognizer.identifyMany(gallery, photos)) {
  for (const { name } of faces) if (name) named.push({ name, file: basename(photos[index]), box: placeOnSheet(index) });
}
for (const [name, enrolled] of Object.entries(ENROLLED)) {
  const others = named.filter((face) => face.name === name && face.file !== enrolled).map(({ file }) => file);
  console.log(`   ${name} (${enrolled}) is also in ${others.length}: ${others.join(" ")}`);
}
await annotatePhoto(await sheetOf(photos), named, out("found.jpg"));
console.log(`   See ${out("found.jpg")}`);

console.log(`\n2. Enrol the middle face of a group photo, and look for it in another that is turned by ${TURN}°.`);
const [, middle] = (await recognizer.detect(groupPhoto(3))).toSorted((a, b) => a.box.x - b.box.x);
await recognizer.enroll(gallery, "Person E", { photo: groupPhoto(3), box: middle.box });
const turned = await sharp(groupPhoto(1)).rotate(TURN).toBuffer();
const faces = await recognizer.identify(gallery, turned);
for (const { name, roll } of faces) console.log(`   ${name ?? "A stranger"}, at an angle of ${Math.round(roll)}°`);
await annotatePhoto(turned, faces, out("turned.jpg"));
console.log(`   See ${out("turned.jpg")}`);

console.log("\n3. Sort the portraits into an album, which groups faces with nobody enrolled.");
const album = await openAlbum(out("album.db"));
await album.scan(recognizer, out("photos"));
const people = await album.people();
console.log(`   It has ${people.length} groups, of ${people.map(({ faces }) => faces).join(", ")} faces.`);
console.log("   To see them and name them on a local page, run:\n");
console.log(`   npx --no-install rrnn album review --album ${out("album.db")}`);

await Promise.all([album.close(), gallery.close(), recognizer.close()]);
