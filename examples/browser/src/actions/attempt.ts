// Every action goes through one of these, so none leaves an old message standing or fails in silence.

import { state, update } from "../state";
import { explain } from "../wording";

export function report(error: unknown): void {
  console.warn(error);
  update({ message: { text: explain(error), isError: true } });
}

export async function attempt(action: () => Promise<unknown>): Promise<void> {
  update({ message: undefined });
  await action().catch(report);
}

/** For a change to the gallery. It does nothing while another is under way. */
export async function attemptAlone(action: () => Promise<unknown>): Promise<void> {
  if (state.isBusy) return;
  update({ isBusy: true });
  await attempt(action);
  update({ isBusy: false, progress: undefined });
}
