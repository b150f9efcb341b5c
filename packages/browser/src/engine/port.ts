import { messageOf, RrnnError } from "@rrnn/core/errors";
import type { WorkerPort } from "@rrnn/recognizer/internal";
import { type ReadFile, serveFiles } from "./downloads";

const NOT_LOADED =
  "its script did not load. The server may lack the file and have answered with HTML, the file may be on another " +
  'origin, or the Content-Security-Policy may forbid workers. With the development server of Vite 7 or older, add "@rrnn/browser" ' +
  'to optimizeDeps.exclude. "workers: 0" needs no worker.';

function createWorker(isLight: boolean): Worker {
  try {
    // Spelled out in one expression, because that is how bundlers find a worker.
    if (isLight) return new Worker(new URL("./worker/light-worker.js", import.meta.url), { type: "module" });
    return new Worker(new URL("./worker/worker.js", import.meta.url), { type: "module" });
  } catch (cause) {
    throw new RrnnError("WORKER_FAILED", `A worker could not start (${messageOf(cause)}): ${NOT_LOADED}`, { cause });
  }
}

/** A light worker has only the code for a built-in model on WASM. */
export function spawnWorker(isLight: boolean, read: ReadFile): WorkerPort {
  const worker = createWorker(isLight);
  serveFiles(worker, read);
  return {
    post: (message, transfer) => worker.postMessage(message, transfer),
    listen: (receive) => worker.addEventListener("message", ({ data }) => data.lock ?? data.wanted ?? receive(data)),
    onLost(react) {
      worker.addEventListener("error", ({ message }) => react(message ?? NOT_LOADED));
      // No event tells that a worker was ended. But it holds a lock for life, which then comes free.
      worker.addEventListener("message", ({ data }) => {
        if (data.lock) navigator.locks.request(data.lock, () => react("it was ended."));
      });
    },
    stop: () => worker.terminate(),
  };
}
