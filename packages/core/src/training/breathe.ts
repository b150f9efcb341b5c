const BREATHE_MS = 100;

/** Backends may compute on this thread. Await the result in a long loop, so that timers and events still run. */
export function createBreather(): () => Promise<void> {
  let last = Date.now();
  return async () => {
    if (Date.now() - last < BREATHE_MS) return;
    await new Promise((resolve) => setTimeout(resolve, 0));
    last = Date.now();
  };
}
