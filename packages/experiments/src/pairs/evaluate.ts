import type { Head, TaskOptions } from "@rrnn/core/contracts";
import { checkOptions, is } from "@rrnn/core/internal";
import {
  crossValidatePairs,
  crossValidateRefitted,
  type PairProtocol,
  readCfp,
  readLfw,
  type Sample,
  samplesOf,
} from "@rrnn/datasets";
import type { PairResult, RefitContext } from "@rrnn/datasets/internal";
import type { FileFailure } from "@rrnn/node/internal";
import type { Engine } from "@rrnn/recognizer";
import type { CacheOptions } from "../common/cache";
import {
  applyHead,
  CACHED_TASK,
  distanceByFile,
  type Extractions,
  extractFeatures,
  failuresOf,
} from "../common/features";

export interface PairOptions extends TaskOptions, CacheOptions {
  /** Fits a head for one fold, in place of the engine's. It must learn from `train` alone. */
  refit?: (context: RefitContext<Sample> & { features: Extractions }) => Head | Promise<Head>;
}

export interface ProtocolResult extends PairResult {
  name: string;
  absentPairs: number;
}

export interface PairEvaluation {
  dataset: string;
  /** The base embedder's id. */
  model: string;
  protocols: ProtocolResult[];
  /** Photos with no embedding. Their pairs count as wrong. */
  failures: FileFailure[];
  /** What to know before quoting the figures. */
  notes: string[];
}

export const FITTED_NOTE =
  "The head that ships with the default model was fitted on the people of LFW folds 1-5, CFP splits 01-07 and " +
  "the London set. With that head, figures on those are too high. Quote the other folds, or docs/results.md, " +
  "where the head is fitted again inside each fold.";

export function absenceNotes(protocols: readonly ProtocolResult[]): string[] {
  return protocols
    .filter(({ absentPairs }) => absentPairs > 0)
    .map(({ name, absentPairs }) => `${name}: ${absentPairs} listed pairs are left out, as their files are absent.`);
}

/** Runs the pair protocol on each of `protocols`, by name, with the face nearest the centre of each photo. */
export async function evaluatePairs(
  engine: Engine<string>,
  dataset: string,
  protocols: Readonly<Record<string, PairProtocol>>,
  options: PairOptions = {},
): Promise<PairEvaluation> {
  checkOptions("evaluatePairs", options, { refit: is.callback, ...CACHED_TASK });
  const { refit, ...extractOptions } = options;
  const files = samplesOf(Object.values(protocols).flatMap(({ folds }) => folds)).map(({ file }) => file);
  const features = await extractFeatures(engine, files, extractOptions);
  const embeddings = await applyHead(refit ? undefined : engine.model.head, features);

  const results: ProtocolResult[] = [];
  for (const [name, { folds, absentPairs }] of Object.entries(protocols)) {
    const result = refit
      ? await crossValidateRefitted(folds, async (context) =>
          distanceByFile(await applyHead(await refit({ ...context, features }), features)),
        )
      : crossValidatePairs(folds, distanceByFile(embeddings));
    results.push({ name, absentPairs, ...result });
  }
  const notes = [...(!refit && engine.model.head ? [FITTED_NOTE] : []), ...absenceNotes(results)];
  return { dataset, model: engine.model.id, protocols: results, failures: failuresOf(features), notes };
}

/** Runs an engine on LFW's pairs. */
export async function evaluateLfw(
  engine: Engine<string>,
  folder: string,
  options?: PairOptions,
): Promise<PairEvaluation> {
  return evaluatePairs(engine, "LFW", { pairs: (await readLfw(folder)).protocol }, options);
}

/** Runs an engine on CFP's frontal-profile and frontal-frontal pairs. */
export async function evaluateCfp(
  engine: Engine<string>,
  folder: string,
  options?: PairOptions,
): Promise<PairEvaluation> {
  const { frontalProfile, frontalFrontal } = await readCfp(folder);
  const protocols = {
    "frontal-profile": frontalProfile,
    ...(frontalFrontal.folds.length > 0 && { "frontal-frontal": frontalFrontal }),
  };
  return evaluatePairs(engine, "CFP", protocols, options);
}
