import type { Calibration } from "@rrnn/core/contracts";
import type { GalleryStore, ModelIdentity, StoredFace } from "./contract";
import { checkSameModel, nameTaken, planAddition, planRemoval, unknownPerson } from "./rules";

/** A store that lasts as long as the process. */
export function createMemoryStore(): GalleryStore {
  const faces = new Map<number, StoredFace>();
  const facesByName = new Map<string, StoredFace[]>();
  const names = new Map<number, string>();
  const removed: number[] = [];
  const calibrations = new Map<string, Calibration>();
  let model: ModelIdentity | undefined;
  let lastFace = 0;

  return {
    state: async () => ({ model, people: names.size, faces: faces.size, lastFace, removals: removed.length }),

    async add(given, offered) {
      checkSameModel(model, given);
      const { additions, fresh } = planAddition(offered, facesByName, lastFace);
      model = given;
      for (const { id, name, data } of fresh) {
        const theirs = facesByName.get(name) ?? [];
        const face = { id, person: theirs[0]?.person ?? id, data };
        theirs.push(face);
        facesByName.set(name, theirs);
        faces.set(id, face);
        names.set(face.person, name);
        lastFace = id;
      }
      return additions;
    },

    people: async () => Array.from(facesByName, ([name, theirs]) => ({ name, faces: theirs.length })),

    async names(people) {
      const found = new Map<number, string>();
      for (const person of people) {
        const name = names.get(person);
        if (name !== undefined) found.set(person, name);
      }
      return found;
    },

    facesOf: async (name) => [...(facesByName.get(name) ?? [])],
    facesBetween: async (after, through) =>
      Array.from({ length: Math.min(through, lastFace) - after }, (_, at) => faces.get(after + 1 + at) ?? []).flat(),
    removedBetween: async (after, through) => removed.slice(after, through),

    async rename(from, to) {
      const theirs = facesByName.get(from);
      if (!theirs) throw unknownPerson(from);
      if (to !== from && facesByName.has(to)) throw nameTaken(to);
      facesByName.delete(from);
      facesByName.set(to, theirs);
      names.set(theirs[0].person, to);
    },

    async remove(name, wanted) {
      const theirs = facesByName.get(name) ?? [];
      const held = theirs.map(({ id }) => id);
      const ids = planRemoval(name, held, wanted);
      for (const id of ids) {
        faces.delete(id);
        removed.push(id);
      }
      const left = theirs.filter(({ id }) => faces.has(id));
      if (left.length > 0) {
        facesByName.set(name, left);
      } else {
        facesByName.delete(name);
        names.delete(theirs[0].person);
      }
      return ids.length;
    },

    calibrations: async () => new Map(calibrations),
    async setCalibration(space, calibration) {
      if (calibration) calibrations.set(space, structuredClone(calibration));
      else calibrations.delete(space);
    },
    close: async () => {},
  };
}
