// The gallery. After each change, here or in another tab, it is read again, so the page never guesses at the effect.

import { createGallery, type GalleryStore, isRrnnError, openIndexedDbStore } from "@rrnn/browser";
import { createMemoryStore, type NamedData } from "@rrnn/filter-match";
import { type State, state, until, update } from "../state";
import { countOf } from "../wording";
import { attemptAlone, report } from "./attempt";

type Storage = NonNullable<State["storage"]>;

const otherTabs = new BroadcastChannel("rrnn demo");
let lastRead = 0;

export const storageReady = (): Promise<Storage> => until(({ storage }) => storage);

async function readPeople(): Promise<void> {
  const read = ++lastRead;
  const { gallery } = await storageReady();
  try {
    const listed = await gallery.list();
    const people = await Promise.all(listed.map(async ({ name }) => ({ name, faces: await gallery.faces(name) })));
    if (read === lastRead && JSON.stringify(people) !== JSON.stringify(state.people)) update({ people });
  } catch (error) {
    // Another tab has just removed them, and will say so.
    if (!isRrnnError(error, "UNKNOWN_PERSON")) report(error);
  }
}

export async function openStorage(): Promise<void> {
  const kept = await openIndexedDbStore("demo").catch((error) => void console.warn(error));
  const store = kept ?? createMemoryStore();
  update({ storage: { store, gallery: createGallery(store), isKept: kept !== undefined } });
  otherTabs.addEventListener("message", readPeople);
  // A tab that the browser has put to sleep misses messages.
  document.addEventListener("visibilitychange", readPeople);
  await readPeople();
}

export async function changeGallery<Result>(change: (storage: Storage) => Promise<Result>): Promise<Result> {
  try {
    return await change(await storageReady());
  } finally {
    otherTabs.postMessage("changed");
    await readPeople();
  }
}

/** Stores faces as another store gave them. Returns how many were new. */
export async function copyFaces(from: GalleryStore, to: GalleryStore, faces: NamedData[]): Promise<number> {
  const { model } = await from.state();
  if (!model || faces.length === 0) return 0;
  return (await to.add(model, faces)).filter(({ added }) => added).length;
}

/** Removes one face of a person, or all of them. */
export function remove(name: string, only?: number): Promise<void> {
  return attemptAlone(() =>
    changeGallery(async ({ gallery, store }) => {
      const faces = (await store.facesOf(name)).filter(({ id }) => only === undefined || id === only);
      await gallery.remove(name, { faces: faces.map(({ id }) => id) });
      // Undo of a person brings back what this click took, and not what was removed before it.
      const isGone = (await store.facesOf(name)).length === 0;
      const earlier = state.removed.filter((other) => !isGone || other.name !== name);
      const text = isGone ? `Removed ${name}.` : `Removed ${countOf(faces.length, "face")} of ${name}.`;
      update({ removed: [...earlier, ...faces.map((face) => ({ name, face }))], message: { text } });
    }),
  );
}

export function undoRemoval(name: string, only?: number): Promise<void> {
  return attemptAlone(async () => {
    const wanted = state.removed.filter((other) => other.name === name && (only ?? other.face.id) === other.face.id);
    const faces = wanted.map(({ face }) => ({ name, data: face.data }));
    await changeGallery(({ store }) => copyFaces(store, store, faces));
    const text = `Brought back ${countOf(faces.length, "face")} of ${name}.`;
    update({ removed: state.removed.filter((other) => !wanted.includes(other)), message: { text } });
  });
}

export async function rename(from: string, to: string): Promise<void> {
  await changeGallery(({ gallery }) => gallery.rename(from, to));
  const unfolded = state.unfolded === from ? to : state.unfolded;
  update({ removed: [], unfolded, message: { text: `Renamed ${from} to ${to}.` } });
}
