import type { Backend } from "@rrnn/core";
import { checkOptions, is } from "@rrnn/core/internal";
import { readYtc, ytcTrials } from "@rrnn/datasets";
import type { FileFailure } from "@rrnn/node/internal";
import type { Engine } from "@rrnn/recognizer";
import type { CacheOptions } from "../common/cache";
import { percent, percentSpread } from "../common/format";
import type { Report, Section } from "../common/report";
import { describeClips } from "./clips";
import { compareVideoMethods, type MethodResult } from "./compare";
import { NETWORK_OPTIONS, type NetworkOptions } from "./network";
import { shrinkingEngine } from "./shrink";

export interface YtcOptions extends NetworkOptions, CacheOptions {
  /** Default 10. */
  trials?: number;
  /** Shrinks faces to this width before they are embedded. The paper has 20. */
  faceSize?: number;
}

export interface VideoEvaluation {
  dataset: string;
  methods: MethodResult[];
  failures: FileFailure[];
  notes: string[];
}

const WHOLE_SET = 1910;

/** The paper's Table 2 and its ablation of beta, beside methods with nothing to train. */
export async function evaluateYtc(
  engine: Engine<string>,
  backend: Backend,
  folder: string,
  options: YtcOptions = {},
): Promise<VideoEvaluation> {
  checkOptions("evaluateYtc", options, {
    ...NETWORK_OPTIONS,
    trials: is.count,
    faceSize: is.number,
    cache: is.folderOrFalse,
  });
  const { trials, seed, faceSize } = options;
  const listed = await readYtc(folder);
  const drawn = ytcTrials(listed, { trials, seed });
  const used = [...new Set(drawn.flatMap(({ train, test }) => [...train, ...test]))];
  const seeing = faceSize === undefined ? engine : shrinkingEngine(engine, { faceSize });
  const { clips, failures } = await describeClips(seeing, used, { ...options, anyLead: true });
  const described = (some: typeof used): typeof clips => some.map((clip) => clips[used.indexOf(clip)]);
  const splits = drawn.map(({ train, test }) => ({ train: described(train), test: described(test) }));

  const notes = [
    "The features are this recognizer's, not the paper's VGG-Face, so the figures do not compare with its.",
  ];
  if (faceSize !== undefined) notes.push(`Faces were found at full size, then shrunk to ${faceSize} pixels.`);
  if (listed.length !== WHOLE_SET)
    notes.push(`This folder has ${listed.length} clips. The whole set has ${WHOLE_SET}.`);
  return {
    dataset: "YouTube Celebrities",
    methods: await compareVideoMethods(backend, splits, options),
    failures,
    notes,
  };
}

export function methodSection(heading: string, methods: readonly MethodResult[]): Section {
  const rows = methods.map(({ method, accuracy, trials }) => [
    method,
    percentSpread(accuracy, 1),
    percent(Math.min(...trials), 1),
    percent(Math.max(...trials), 1),
  ]);
  const series = methods.map(({ method, trials }) => ({
    name: method,
    points: trials.map((accuracy, index) => [index + 1, accuracy] as const),
  }));
  const faultless = methods.filter(({ accuracy }) => accuracy.mean === 1).length;
  const tooEasy = faultless > 1 ? ` ${faultless} methods make no mistake, so this set is too easy to rank them.` : "";
  return {
    heading,
    text: `Rank-1 accuracy, as the mean ± the standard deviation over ${methods[0].trials.length} trials.${tooEasy}`,
    blocks: [
      { kind: "table", columns: ["Method", "Accuracy", "Worst", "Best"], rows },
      { kind: "lines", x: { label: "Trial" }, y: { label: "Accuracy", percent: true }, series },
    ],
  };
}

export function videoReport({ dataset, methods, notes }: VideoEvaluation): Report {
  return { title: `${dataset}: video identification`, notes, sections: [methodSection("Methods", methods)] };
}
