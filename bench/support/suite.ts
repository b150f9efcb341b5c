// What a file in bench/suites/ exports, and the helpers that its contenders time themselves with.

import { existsSync } from "node:fs";
import { join } from "node:path";

/** A measurement, or the reason why there is none. */
export type Figure = number | string;

/** Looks up a contender's measurements by name. `peakMB`, the most memory that its process held, is always there. */
export type Figures = (name: string) => Figure;

export interface Row {
  feature: string;
  interface: "library" | "CLI" | "browser" | "HTTP";
  size: string;
  /** More is better for a unit that ends in "/s", and less for any other. */
  unit: string;
  ours: Figure;
  /** The name of the peer or baseline. */
  peer: string;
  theirs: Figure;
}

export interface Bench {
  /** A folder for the suite's files, removed afterwards. */
  scratch: string;
  /** Runs a contender in a process of its own. `input` must survive JSON. */
  measure(contender: string, input?: unknown, env?: NodeJS.ProcessEnv): Promise<Figures>;
  /** Runs any program. `wallMs` is its time from start to exit, and `lines` counts its output. If its last line is JSON, that gives more figures. */
  command(program: string, args: string[], env?: NodeJS.ProcessEnv, goodStatuses?: number[]): Promise<Figures>;
}

export interface Suite {
  /** Each loads its libraries with `import()`, so that no process holds another's. */
  contenders: Record<string, (input: never) => Promise<Record<string, number>>>;
  /** A long suite yields its rows, so that a failure loses none of the earlier ones. */
  rows(bench: Bench): Promise<Row[]> | AsyncIterable<Row>;
}

/** Throw it from a contender or from `rows` when a peer or a data set is absent. The table states the reason. */
export class Missing extends Error {}

/** Figures that all give `reason`. */
export function missing(reason: string): Figures {
  return () => reason;
}

/** The path of a research data set. Throws `Missing` without it. */
export function dataSet(name: string): string {
  const path = join(process.env.RRNN_DATA ?? "", name);
  if (!process.env.RRNN_DATA || !existsSync(path)) throw new Missing(`no ${name} under RRNN_DATA`);
  return path;
}

/** How many of `count` things a command did in each second. */
export function rate(count: number, figures: Figures): Figure {
  const ms = figures("wallMs");
  return typeof ms === "number" ? (1000 * count) / ms : ms;
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** The median time of `work` in milliseconds, after some runs that are not counted. */
export async function medianMs(work: (run: number) => unknown, { runs = 9, warmUps = 2 } = {}): Promise<number> {
  const times: number[] = [];
  for (let run = 0; run < warmUps + runs; run++) {
    const start = performance.now();
    await work(run);
    times.push(performance.now() - start);
  }
  return median(times.slice(warmUps));
}
