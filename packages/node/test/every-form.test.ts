import { createRecognizer, openGallery } from "@rrnn/node";
import { afterAll, expect, it } from "vitest";
import { hasProgram } from "../../../test/support/data";
import { portrait } from "../../../test/support/faces";
import { scratchFolder } from "../../../test/support/files";
import { FORMS, heic } from "../../../test/support/forms";

const scratch = scratchFolder();
const recognizer = await createRecognizer({ workers: 1 });
const gallery = await openGallery(scratch.path("people.db"));
afterAll(() => Promise.all([recognizer.close(), gallery.close()]));

for (const person of [0, 1, 2]) {
  await recognizer.enroll(gallery, `Person ${person}`, [await (await portrait(person)).png().toBuffer()]);
}
// Off centre both ways, so that a missed turn or mirroring moves the box.
const png = await (await portrait(1)).extend({ right: 90, bottom: 50, background: "grey" }).png().toBuffer();
const [original] = await recognizer.identify(gallery, png);

async function expectSameFace(name, bytes) {
  const faces = await recognizer.identify(gallery, scratch.write(name, bytes));
  expect(faces.map((face) => face.name)).toEqual(["Person 1"]);
  for (const side of ["x", "y", "width", "height"]) {
    expect(Math.abs(faces[0].box[side] - original.box[side]), side).toBeLessThan(0.06 * original.box.width);
  }
}

it.each(Object.keys(FORMS))("%s gets the same name in the same place", async (name) => {
  await expectSameFace(name, await FORMS[name](png));
});

it.skipIf(!hasProgram("heif-enc"))("HEIC gets the same name in the same place", async () => {
  await expectSameFace("photo.heic", heic(png, scratch.root));
});
