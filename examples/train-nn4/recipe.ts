// A short training of NN4 from scratch, which examples/cross-pose uses too.

import type { Backend } from "@rrnn/core";
import type { PhotoSet } from "@rrnn/datasets/internal";
import { prepareModelPath, trainNn4OnPhotos, writeModelFile } from "@rrnn/experiments/internal";
import { encodeNn4 } from "@rrnn/nn4";
import type { Engine } from "@rrnn/recognizer";

export const NN4_FILE = "out/train-nn4/nn4.safetensors";

export async function trainShortNn4(
  finder: Engine<string>,
  backend: Backend,
  all: PhotoSet["photos"],
  { out = NN4_FILE, epochs = 4, klWeight = 1 }: { out?: string; epochs?: number; klWeight?: number } = {},
): ReturnType<typeof trainNn4OnPhotos> {
  // LFW has almost no profiles, so a short run is better spent on CFP's frontal photos.
  const photos = all.filter(({ view }) => view !== "profile");
  await prepareModelPath(out, "nn4");
  console.log(`Aligning ${photos.length} photos and training NN4 on the ${backend.name} backend`);
  const recipe = await trainNn4OnPhotos(finder, backend, photos, {
    epochs,
    klWeight,
    batchSize: 16,
    validation: 0,
    heldOut: 0,
    onEpoch: ({ epoch, loss }) => console.log(`Epoch ${epoch} of ${epochs}: loss ${loss.toFixed(3)}`),
  });
  await writeModelFile(out, encodeNn4(recipe.model));
  return recipe;
}
