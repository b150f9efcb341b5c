import { state, update, whenChanged } from "../state";
import { attempt } from "./attempt";
import { storageReady } from "./people";
import { withRecognizer } from "./recognizer";

const TRAINED = { text: "Trained. Names in the camera's picture now need the RRNN's agreement." };

let current = new AbortController();

function dropTraining(): void {
  current.abort();
  const model = state.training?.model;
  update({ training: undefined, message: state.message === TRAINED ? undefined : state.message });
  model?.close();
}

/** An RRNN knows the people that it was trained on, so a change to them drops it, with its plot. */
export function dropTrainingWhenStale(): void {
  whenChanged(({ people }) => [people], dropTraining);
}

export function train(): Promise<void> {
  dropTraining();
  current = new AbortController();
  const { signal } = current;
  const losses: number[] = [];
  let steps = 0;
  const onProgress = ({ loss, total }: { loss: number; total: number }): void => {
    losses.push(loss);
    steps = total;
    if (!signal.aborted) update({ training: { losses: [...losses], steps } });
  };
  return attempt(async () => {
    update({ training: { losses: [], steps } });
    try {
      // It loads tfjs into the page, which nothing else here needs.
      const { trainOn } = await import("../classifier").catch((cause) => {
        throw new Error("The trainer could not be downloaded. Check your connection, and reload the page.", { cause });
      });
      const { store } = await storageReady();
      const model = await withRecognizer((recognizer) => trainOn(store, recognizer, { signal, onProgress }));
      if (signal.aborted) return await model.close();
      update({ training: { losses, steps, model }, message: TRAINED });
    } catch (error) {
      if (signal.aborted) return;
      dropTraining();
      throw error;
    }
  });
}
