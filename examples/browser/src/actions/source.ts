// What the stage shows: a photo, the camera or nothing.

import { openCamera } from "@rrnn/browser";
import { type Size, type Source, state, update } from "../state";
import { attempt } from "./attempt";
import { withRecognizer } from "./recognizer";

const SAMPLES = [
  new URL("../../../../node_modules/@vladmandic/face-api/demo/sample3.jpg", import.meta.url),
  new URL("../../../../node_modules/@vladmandic/face-api/demo/sample1.jpg", import.meta.url),
  new URL("../../../../node_modules/@vladmandic/face-api/demo/sample6.jpg", import.meta.url),
];

export function sizeOf({ kind, element }: Source): Size {
  if (kind === "photo") return { width: element.naturalWidth, height: element.naturalHeight };
  return { width: element.videoWidth, height: element.videoHeight };
}

/** What the camera shows at this moment. */
export function stillOf(video: HTMLVideoElement): OffscreenCanvas {
  const canvas = new OffscreenCanvas(video.videoWidth, video.videoHeight);
  canvas.getContext("2d")?.drawImage(video, 0, 0);
  return canvas;
}

function release(source?: Source): void {
  if (source?.kind === "camera") source.camera.close();
  else if (source) URL.revokeObjectURL(source.element.src);
}

export function setSource(source?: Source): void {
  const previous = state.source;
  update({ source, faces: undefined, speed: undefined });
  release(previous);
}

let lastRequest = 0;

/** The last request wins, whichever is ready first. One that fails leaves the stage as it was. */
function show(kind: Source["kind"] | undefined, open: () => Promise<Source | undefined>): Promise<void> {
  const request = ++lastRequest;
  return attempt(async () => {
    update({ opening: kind });
    const [outcome] = await Promise.allSettled([open()]);
    if (request !== lastRequest) return outcome.status === "fulfilled" && release(outcome.value);
    update({ opening: undefined });
    if (outcome.status === "rejected") throw outcome.reason;
    setSource(outcome.value);
  });
}

async function photoOf(file: File, isSample = false): Promise<Source> {
  const element = Object.assign(new Image(), { src: URL.createObjectURL(file), alt: file.name, draggable: false });
  try {
    await element.decode();
    return { kind: "photo", element, file, isSample };
  } catch {
    URL.revokeObjectURL(element.src);
    // The browser does not say what is wrong with the file, and the library does.
    await withRecognizer((recognizer) => recognizer.detect(file));
    throw new Error(`${file.name} cannot be shown. Try a smaller copy.`);
  }
}

export const openPhoto = (file: File): Promise<void> => show("photo", () => photoOf(file));

let samplesShown = 0;

export function openSample(): Promise<void> {
  const at = samplesShown++ % SAMPLES.length;
  return show("photo", async () => {
    const response = await fetch(SAMPLES[at]).catch(() => undefined);
    if (!response?.ok) throw new Error("The sample could not be downloaded. Check your connection, and try again.");
    return photoOf(new File([await response.blob()], `Sample photo ${at + 1}`), true);
  });
}

export function startCamera(): Promise<void> {
  return show("camera", async () => {
    const camera = await openCamera();
    // Firefox would put a button for it over the faces.
    camera.video.disablePictureInPicture = true;
    return { kind: "camera", element: camera.video, camera };
  });
}

export const stopCamera = (): Promise<void> => show(undefined, async () => undefined);
