// Recognition across pose, put together from the parts. Nothing here knows which backend or networks it was given.

import { findFaces, type Image, Picture } from "@rrnn/align-rotate";
import type { FaceFinders } from "@rrnn/align-rotate/internal";
import { type Backend, loadRrnn, trainPoseRrnn } from "@rrnn/core";
import { holdOutPeople, londonProtocol } from "@rrnn/datasets";
import type { LondonPhoto } from "@rrnn/datasets/internal";
import { createGallery } from "@rrnn/filter-match";
import type { Embedder } from "@rrnn/models";

export interface Parts extends FaceFinders {
  backend: Backend;
  embedder: Embedder;
  decode(file: string): Promise<Image>;
}

type Described = LondonPhoto & { vector: Float32Array };

/** align-rotate finds the face, and the embedder describes it. Gives nothing for a photo with no face. */
async function describe(parts: Parts, photo: LondonPhoto): Promise<Described[]> {
  const { detector, landmarker, embedder } = parts;
  const picture = new Picture(await parts.decode(photo.file));
  const [face] = (await findFaces(picture, { detector, landmarker })).toSorted((a, b) => b.box.width - a.box.width);
  if (!face) return [];
  const [base] = await embedder.embed(picture, [face]);
  // The last head was fitted on London, so the one below it is the fair one to test there.
  const head = embedder.head?.below ?? embedder.head;
  const [vector = base] = (await head?.apply([{ vector: base, yaw: face.yaw, quality: face.quality }])) ?? [];
  return [{ ...photo, vector }];
}

/** datasets says who is enrolled and who is looked for, and filter-match does the looking. */
async function countRight(faces: Described[], method: "full" | "filter"): Promise<number> {
  const { gallery: enrolled, probes } = londonProtocol(faces);
  const model = { id: "composed", dimensions: faces[0].vector.length };
  const gallery = createGallery();
  const entries = enrolled.map(({ person, vector }) => ({ name: person, vector }));
  await gallery.add(model, entries);
  const queries = probes.map(({ vector }) => vector);
  const found = await gallery.search(model, queries, { k: 1, method });
  await gallery.close();
  return probes.filter(({ person }, index) => found[index][0]?.name === person).length;
}

/** Trains core's RRNN on half of the people, and gives rank-1 on the others. A missed face counts as wrong. */
export async function compareAcrossPose(parts: Parts, photos: LondonPhoto[]): Promise<Record<string, number>> {
  const split = holdOutPeople(photos, { share: 0.5, seed: 0 });
  const [train, test]: Described[][] = [[], []];
  for (const photo of split.train) train.push(...(await describe(parts, photo)));
  for (const photo of split.test) test.push(...(await describe(parts, photo)));

  const untilConverged = { epochs: 1000, learningRate: 3e-4, validation: 0.2, patience: 10 };
  const { model } = await trainPoseRrnn(parts.backend, train, untilConverged);
  const rrnn = loadRrnn(parts.backend, model);
  const regressed = await rrnn.features(test.map(({ vector }) => vector)).finally(() => rrnn.dispose());
  const throughRrnn = test.map((face, index) => ({ ...face, vector: regressed[index] }));

  const probes = londonProtocol(split.test).probes.length;
  return {
    "embedding, full distance": (await countRight(test, "full")) / probes,
    "embedding, filter": (await countRight(test, "filter")) / probes,
    "RRNN, full distance": (await countRight(throughRrnn, "full")) / probes,
    "RRNN, filter": (await countRight(throughRrnn, "filter")) / probes,
  };
}
