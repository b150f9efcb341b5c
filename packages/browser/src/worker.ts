// The entry of each web worker.

import { serve } from "@rrnn/recognizer/internal";
import { readFromPage } from "./engine/downloads";
import { load } from "./engine/load";
import type { Setup } from "./engine/options";
import { soon } from "./engine/soon";

serve(
  {
    post: (message) => self.postMessage(message),
    listen: (receive) => self.addEventListener("message", ({ data }) => receive(data)),
  },
  (setup: Setup, _threads, share) => load(setup, readFromPage, share),
  soon,
);

// See engine/port.ts. A page that is not secure has no locks, and a sandboxed frame is refused them.
const lock = `rrnn-worker-${Math.random()}`;
navigator.locks?.request(lock, () => new Promise(() => self.postMessage({ lock }))).catch(() => {});
