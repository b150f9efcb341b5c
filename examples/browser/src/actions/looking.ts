// Names the faces of the source, and starts over whenever something that a name rests on changes.

import { type Gallery, isRrnnError, type Recognizer } from "@rrnn/browser";
import { state, update, whenChanged } from "../state";
import { report } from "./attempt";
import { giveUpRecognizer, withRecognizer } from "./recognizer";
import { setSource } from "./source";

const CAMERA_ENDED = "The camera stopped. Check that it is plugged in and still allowed, then start it again.";
/** The frame rate is the mean over this many frames. */
const TIMED_FRAMES = 30;

async function nameFaces(recognizer: Recognizer, gallery: Gallery, signal: AbortSignal): Promise<void> {
  const { source, training } = state;
  const times = [performance.now()];
  if (source?.kind === "photo") {
    const faces = await recognizer.identify(gallery, source.file, { signal });
    if (!signal.aborted) update({ faces, speed: `${Math.round(performance.now() - times[0])} ms` });
  } else if (source) {
    for await (const { faces } of recognizer.watch(training?.model ?? gallery, source.element, { signal })) {
      if (times.push(performance.now()) > TIMED_FRAMES) times.shift();
      const rate = (1000 * (times.length - 1)) / (performance.now() - times[0]);
      if (!signal.aborted) update({ faces, speed: `${rate.toFixed(0)} frames/s` });
    }
    throw new Error(CAMERA_ENDED);
  }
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
      withRecognizer((current) => nameFaces(current, storage.gallery, signal)).catch((error) => {
        if (!signal.aborted) fail(error);
      });
    },
  );
}
