// `enroll` stores a doubtful face, and says so afterwards. So the page enrols in a copy of the gallery first.

import { createGallery, type Enrolment, type GalleryStore, type Recognizer } from "@rrnn/browser";
import { createMemoryStore } from "@rrnn/filter-match";
import type { Portrait } from "../state";
import { copyFaces } from "./people";

/** What `enroll` made of one portrait. */
export type Finding = Enrolment["photos"][number] & {
  portrait: Portrait;
  /** The face as the copy stored it. Undefined if it was refused, or a duplicate. */
  data?: Uint8Array;
  /** The person whom it `belongsTo` has this very face, and not only one like it. */
  isOwned?: boolean;
};

async function copyOf(store: GalleryStore): Promise<GalleryStore> {
  const copy = createMemoryStore();
  for (const { name } of await store.people()) {
    const faces = (await store.facesOf(name)).map(({ data }) => ({ name, data }));
    await copyFaces(store, copy, faces);
  }
  return copy;
}

/** What would become of these portraits if they were enrolled together. It leaves `store` as it is. */
export async function tryEnrolling(
  recognizer: Recognizer,
  store: GalleryStore,
  name: string,
  portraits: Portrait[],
  options: { signal: AbortSignal; onProgress(): void },
): Promise<Finding[]> {
  const copy = await copyOf(store);
  const { photos } = await recognizer.enroll(createGallery(copy), name, portraits, options);
  const stored = new Map((await copy.facesOf(name)).map(({ id, data }) => [id, data]));
  const findings: Finding[] = [];
  for (const photo of photos) {
    const data = photo.status === "added" ? stored.get(photo.face as number) : undefined;
    const owner = photo.belongsTo;
    const isOwned = data && owner !== undefined && (await copyFaces(copy, copy, [{ name: owner, data }])) === 0;
    findings.push({ ...photo, portrait: portraits[photo.index], data, isOwned });
  }
  return findings;
}
