// Names the faces of the source, and starts over whenever something that a name rests on changes.

import { type EmbeddedFace, type Gallery, isRrnnError, type Recognizer } from "@rrnn/browser";
import { state, update, whenChanged } from "../state";
import { report } from "./attempt";
import { giveUpRecognizer, withRecognizer } from "./recognizer";
import { setSource } from "./source";

const CAMERA_ENDED = "The camera stopped. Check that it is plugged in and still allowed, then start it again.";
/** The frame rate is the mean over this many frames. */
const TIMED_FRAMES = 30;

/** The last photo's faces, so that a change to the people shows at once, with no second search. */
let searched: { file: File; recognizer: Recognizer; faces: EmbeddedFace[]; speed: string } | undefined;

async function namePhoto(recognizer: Recognizer, gallery: Gallery, file: File, signal: AbortSignal): Promise<void> {
  if (searched?.file !== file || searched.recognizer !== recognizer) {
    const start = performance.now();
    const faces = await recognizer.embed(file, { signal });
    searched = { file, recognizer, faces, speed: `${Math.round(performance.now() - start)} ms` };
  }
  const { faces, speed } = searched;
  const embeddings = faces.map(({ embedding }) => embedding);
  const matches = await gallery.identify(recognizer.engine.model, embeddings, { together: true });
  if (!signal.aborted) update({ faces: faces.map((face, at) => ({ ...face, ...matches[at] })), speed });
}

async function nameLive(
  recognizer: Recognizer,
  gallery: Gallery,
  video: HTMLVideoElement,
  signal: AbortSignal,
): Promise<void> {
  const times = [performance.now()];
  for await (const { faces } of recognizer.watch(state.training?.model ?? gallery, video, { signal })) {
    if (times.push(performance.now()) > TIMED_FRAMES) times.shift();
    const rate = (1000 * (times.length - 1)) / (performance.now() - times[0]);
    if (!signal.aborted) update({ faces, speed: `${rate.toFixed(0)} frames/s` });
  }
  throw new Error(CAMERA_ENDED);
}

function fail(error: unknown): void {
  if (isRrnnError(error, "WORKER_FAILED") || isRrnnError(error, "BACKEND_UNAVAILABLE")) {
    giveUpRecognizer(error);
  } else {
    setSource();
    report(isRrnnError(error, "VIDEO_NOT_READY") ? new Error(CAMERA_ENDED, { cause: error }) : error);
  }
}

export function keepLooking(): void {
  let looking = new AbortController();
  whenChanged(
    ({ source, recognizer, storage, people, training }) => [source, recognizer, storage, people, training?.model],
    () => {
      looking.abort();
      looking = new AbortController();
      const [{ signal }, { source, recognizer, storage }] = [looking, state];
      if (!source || !recognizer || !storage) return;
      withRecognizer((current) =>
        source.kind === "photo"
          ? namePhoto(current, storage.gallery, source.file, signal)
          : nameLive(current, storage.gallery, source.element, signal),
      ).catch((error) => {
        if (!signal.aborted) fail(error);
      });
    },
  );
}
