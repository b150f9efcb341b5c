// Loads the recognizer, and replaces it without harm to the work that is using it.

import { type BackendName, createRecognizer, type Recognizer } from "@rrnn/browser";
import { state, until, update } from "../state";
import { explain } from "../wording";

const running = new Set<Promise<unknown>>();

/** The recognizer that `work` is given stays open until it is done. */
export async function withRecognizer<Result>(work: (recognizer: Recognizer) => Promise<Result>): Promise<Result> {
  await until(({ recognizer, loadFailure }) => recognizer ?? loadFailure);
  if (!state.recognizer) throw new Error(state.loadFailure);
  const result = work(state.recognizer);
  running.add(result);
  return result.finally(() => running.delete(result));
}

/** Its last users go on with `previous`. */
function retire(previous?: Recognizer): void {
  Promise.allSettled(running).then(() => previous?.close());
}

/** For a recognizer that has stopped working, as when the browser takes its GPU away. */
export function giveUpRecognizer(error: unknown): void {
  retire(state.recognizer);
  update({ recognizer: undefined, loadFailure: explain(error), faces: undefined, speed: undefined });
}

/** The choice that the present recognizer was made for. */
let loaded: BackendName | undefined;

async function load(): Promise<void> {
  const { backend } = state;
  const [outcome] = await Promise.allSettled([createRecognizer({ backend })]);
  if (state.backend !== backend) {
    if (outcome.status === "fulfilled") await outcome.value.close();
    return load();
  }
  if (outcome.status === "fulfilled") {
    loaded = backend;
    retire(state.recognizer);
    return update({ recognizer: outcome.value, isLoading: false });
  }
  console.warn(outcome.reason);
  if (!state.recognizer) return update({ loadFailure: explain(outcome.reason), isLoading: false });
  const text = `Staying on ${state.recognizer.backend}. ${explain(outcome.reason)}`;
  update({ backend: loaded, isLoading: false, message: { text, isError: true } });
}

/** One loads at a time, and the last choice wins. */
export function chooseBackend(backend?: BackendName): void {
  const { isLoading } = state;
  update({ backend, isLoading: true, loadFailure: undefined, message: undefined });
  if (!isLoading) load();
}
