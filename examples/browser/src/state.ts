// The page is a function of this one state. Only `update` changes it.

import type { BackendName, Box, Camera, Gallery, GalleryStore, IdentifiedFace, Recognizer } from "@rrnn/browser";
import type { StoredFace } from "@rrnn/filter-match";
import type { VideoModel } from "@rrnn/recognizer/internal";

export interface Size {
  width: number;
  height: number;
}

export type Source =
  | { kind: "photo"; element: HTMLImageElement; file: File; isSample: boolean }
  | { kind: "camera"; element: HTMLVideoElement; camera: Camera };

/** A face in the picture. In a live one, it has a track. */
export type SeenFace = IdentifiedFace & { track?: number };

/** What `enroll` takes: a photo of one person, or one face of a picture. */
export type Portrait = File | { photo: File | OffscreenCanvas; box: Box };

export interface Crop {
  picture: CanvasImageSource;
  box: Box;
}

export interface Person {
  name: string;
  faces: Awaited<ReturnType<Gallery["faces"]>>;
}

/** What to do with a face that may not be the named person's. */
export type Answer = "leave out" | "add anyway" | "add to owner" | "rename owner";

export interface Doubt {
  name: string;
  /** Someone else whom it matches. Without one, it is unlike the other faces of `name`. */
  owner?: string;
  answers: Answer[];
  crop: Crop;
  file?: string;
}

export interface NameForm {
  text: string;
  error?: string;
}

export type Dialog =
  | ({ kind: "face"; face: SeenFace; portrait: Portrait; crop: Crop } & NameForm)
  | ({ kind: "photos"; files: File[] } & NameForm)
  | ({ kind: "rename"; name: string } & NameForm)
  | ({ kind: "doubt"; answer(answer: Answer): void } & Doubt);

export interface State {
  /** The backend that was asked for. Without one, the fastest that works. */
  backend?: BackendName;
  recognizer?: Recognizer;
  isLoading: boolean;
  /** Why there is no recognizer. */
  loadFailure?: string;

  source?: Source;
  /** What is about to become the source. */
  opening?: Source["kind"];
  /** Undefined until the source has been looked at. */
  faces?: SeenFace[];
  speed?: string;
  /** The room for the picture, in CSS pixels. */
  stage: Size;

  /** `isKept` is false where the browser refuses storage, and the gallery is in memory. */
  storage?: { store: GalleryStore; gallery: Gallery; isKept: boolean };
  /** As the gallery last gave them. It is a new list only when they differ. */
  people: Person[];
  /** What Undo can bring back, until the next enrolment or renaming, after which a name may be somebody else's. */
  removed: { name: string; face: StoredFace }[];
  /** The person whose faces are listed. */
  unfolded?: string;
  /** It has a model once it is done. */
  training?: { losses: number[]; steps: number; model?: VideoModel };

  /** The gallery is being changed, and no other change may start. */
  isBusy: boolean;
  progress?: { text: string; done: number; total: number; stop(): void };
  dialog?: Dialog;
  /** What the last action did, or why it failed. The next action clears it. */
  message?: { text: string; isError?: boolean };
  /** Where the files that are being dragged would land. */
  dropZone?: "picture" | "people";
}

export let state: State = { isLoading: false, stage: { width: 0, height: 0 }, people: [], removed: [], isBusy: false };

const listeners = new Set<() => void>();

export function update(change: Partial<State>): void {
  state = { ...state, ...change };
  for (const listener of listeners) listener();
}

/** Calls `react` whenever one of the values that `select` gives is replaced. */
export function whenChanged(select: (state: State) => unknown[], react: () => void): void {
  let before = select(state);
  listeners.add(() => {
    const now = select(state);
    if (now.every((value, at) => value === before[at])) return;
    before = now;
    react();
  });
}

/** Resolves with the first truthy value that `select` gives. */
export function until<Value>(select: (state: State) => Value | undefined): Promise<Value> {
  return new Promise((resolve) => {
    const check = (): void => {
      const value = select(state);
      if (!value) return;
      listeners.delete(check);
      resolve(value);
    };
    listeners.add(check);
    check();
  });
}
