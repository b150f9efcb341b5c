import type { TaskOptions } from "@rrnn/core/contracts";
import { type ErrorInfo, throwIfAborted, toErrorInfo } from "@rrnn/core/errors";

export type Outcome<Input, Value> =
  { input: Input; value: Value; error?: undefined } | { input: Input; value?: undefined; error: ErrorInfo };

export interface BatchOptions extends TaskOptions {
  concurrency: number;
}

/** Finished results may wait behind a slow input, up to this many for each running call. */
const LOOKAHEAD = 8;

/** Runs `work` on several inputs at once, and yields the outcomes in order. A failed input never stops the rest. */
export async function* runBatch<Input, Value>(
  inputs: Iterable<Input> | AsyncIterable<Input>,
  work: (input: Input) => Promise<Value>,
  { concurrency, signal, onProgress }: BatchOptions,
): AsyncGenerator<Outcome<Input, Value>> {
  const total = Array.isArray(inputs) ? inputs.length : undefined;
  const waiting: { outcome: Promise<Outcome<Input, Value>>; settled: boolean }[] = [];
  let running = 0;
  let done = 0;
  let wake = (): void => {};

  const start = (input: Input): void => {
    running++;
    const attempt = async (): Promise<Outcome<Input, Value>> => {
      try {
        return { input, value: await work(input) };
      } catch (error) {
        return { input, error: toErrorInfo(error) };
      }
    };
    const entry = { outcome: attempt(), settled: false };
    waiting.push(entry);
    void entry.outcome.then(() => {
      entry.settled = true;
      running--;
      wake();
    });
  };
  const takeOldest = async (): Promise<Outcome<Input, Value>> => {
    const outcome = await waiting.splice(0, 1)[0].outcome;
    throwIfAborted(signal);
    onProgress?.({ done: ++done, total });
    return outcome;
  };

  for await (const input of inputs) {
    throwIfAborted(signal);
    while (waiting[0]?.settled || waiting.length >= concurrency * LOOKAHEAD) yield await takeOldest();
    while (running >= concurrency) await new Promise<void>((resolve) => (wake = resolve));
    start(input);
  }
  while (waiting.length > 0) yield await takeOldest();
}
