// Enrols people until it is stopped or fails, and prints each name once the gallery has acknowledged it.
// Arguments: the gallery, the first seed, and how many people.

import { writeSync } from "node:fs";
import { openGallery } from "@rrnn/node";
import { facesOf, model } from "./people.mjs";

const [path, first, count] = process.argv.slice(2);
writeSync(1, "started\n");
try {
  const gallery = await openGallery(path);
  for (let seed = Number(first); seed < Number(first) + Number(count); seed++) {
    await gallery.add(model, facesOf(seed));
    writeSync(1, `${seed}\n`);
  }
  await gallery.close();
} catch (error) {
  writeSync(1, `${error.code}\n`);
}
