// What the figures of a pose evaluation show, in words.

import { spreadOf } from "@rrnn/datasets";
import { percent } from "../common/format";
import type { PoseMethodResult } from "./identify";
import { METHOD } from "./methods";

/** RRNN's lead over another method, in shares of the probes. */
export interface Lead {
  over: PoseMethodResult;
  mean: number;
  /** Twice the standard error over the tested people. Splits share people, so their deviation is no such measure. */
  margin: number;
  verdict: (typeof VERDICTS)[number];
}

const VERDICTS = ["better than", "level with", "worse than"] as const;
const IN_WORDS: Record<string, string> = {
  [METHOD.raw]: "the raw features",
  [METHOD.centred]: "centring alone",
  [METHOD.whitened]: "the linear baseline",
};

const listOf = (items: string[]): string => new Intl.ListFormat("en-GB").format(items);
const inWords = (method: string): string => IN_WORDS[method] ?? method.replace(`${METHOD.rrnn}, `, "");

function rrnnOf(methods: readonly PoseMethodResult[]): PoseMethodResult {
  return methods.find(({ name }) => name === METHOD.rrnn) as PoseMethodResult;
}

export function leadsOf(methods: readonly PoseMethodResult[]): Lead[] {
  const rrnn = rrnnOf(methods);
  return methods
    .filter((method) => method !== rrnn)
    .map((over) => {
      const { mean, deviation, count } = spreadOf(rrnn.byPerson.map((share, person) => share - over.byPerson[person]));
      const margin = (2 * deviation) / Math.sqrt(count);
      const verdict = mean > margin ? "better than" : mean < -margin ? "worse than" : "level with";
      return { over, mean, margin, verdict };
    });
}

const ALPHA_NOTE =
  "Some alphas score exactly alike, though each is trained apart. Over T steps, f1 already holds f2 T times, so alpha only raises that weight to T + alpha.";

/** Equal rows look like a fault, so they are explained. */
export function notesOnTies(evaluations: readonly (readonly PoseMethodResult[])[]): string[] {
  const isTie = ({ over, mean }: Lead): boolean => over.name.startsWith(METHOD.alpha) && Math.abs(mean) < 1e-9;
  return evaluations.flatMap(leadsOf).some(isTie) ? [ALPHA_NOTE] : [];
}

/** One sentence on one evaluation. */
export function findingOf(methods: readonly PoseMethodResult[]): string {
  const byVerdict = Map.groupBy(leadsOf(methods), ({ verdict }) => verdict);
  const clauses = VERDICTS.flatMap((verdict) => {
    const others = byVerdict.get(verdict)?.map(({ over }) => `${inWords(over.name)} (${percent(over.average, 1)})`);
    return others ? `${verdict} ${listOf(others)}` : [];
  });
  return `RRNN names ${percent(rrnnOf(methods).average, 1)} of the turned faces: ${clauses.join("; ")}.`;
}

/** One sentence on several. */
export function overallFinding(evaluations: readonly (readonly PoseMethodResult[])[]): string {
  if (evaluations.length === 1) return findingOf(evaluations[0]);
  const byMethod = Map.groupBy(evaluations.flatMap(leadsOf), ({ over }) => over.name);
  const clauses = [...byMethod].map(([name, leads]) => {
    const count = (wanted: Lead["verdict"]): number => leads.filter(({ verdict }) => verdict === wanted).length;
    const [better, worse] = [count("better than"), count("worse than")];
    if (better + worse === 0) return `level with ${inWords(name)} in all`;
    if (better === 0) return `worse than ${inWords(name)} in ${worse} and better in none`;
    return `better than ${inWords(name)} in ${better} and worse in ${worse || "none"}`;
  });
  return `Of ${evaluations.length} comparisons, RRNN is ${clauses.join("; ")}.`;
}
