// The entry of each worker thread.

import { parentPort } from "node:worker_threads";
import { serve } from "@rrnn/recognizer/internal";
import { load } from "./engine/load";
import { park } from "./engine/parking";

serve(
  {
    post: (message) => parentPort?.postMessage(message),
    listen: (receive) => parentPort?.on("message", (message) => ("parked" in message ? park : receive)(message)),
  },
  load,
  setImmediate,
);
