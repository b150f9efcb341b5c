import type { Spread } from "@rrnn/datasets/internal";
import { BASE } from "@rrnn/models/internal";
import { percent, percentSpread } from "../common/format";
import type { Report, Section, Table } from "../common/report";
import { findingOf, type Lead, leadsOf, notesOnTies } from "./findings";
import type { PoseEvaluation } from "./identify";
import type { PoseVerification } from "./verify";

const FITTED_SETS = ["London", "Pointing'04"];
const FITTED_NOTE =
  "The default model's embedding was fitted on this set, so its figures are too high. That of rrnn-1 was not.";
export const LEADS_TEXT =
  "In points, ± twice the standard error over the tested people. A lead within that counts as level; the others have a *.";

const degrees = (yaw: number): string => `${yaw > 0 ? "+" : ""}${yaw}°`;
const rate = (share: number | null): string => percent(share ?? Number.NaN, 1);
const signed = (share: number): string => `${share >= 0 ? "+" : ""}${(100 * share).toFixed(2)}`;

export function spreadCell(values: Spread): string {
  return values.count > 1 ? percentSpread(values) : percent(values.mean);
}

export function leadCell({ mean, margin, verdict }: Lead): string {
  return `${signed(mean)} ± ${(100 * margin).toFixed(2)}${verdict === "level with" ? "" : " *"}`;
}

function points({ mean, deviation, count }: Spread): string {
  return `${signed(mean)}${count > 1 ? ` ± ${(100 * deviation).toFixed(2)}` : ""}`;
}

export function splitsText({ splits }: PoseEvaluation): string {
  const spread = splits.count > 1 ? ` ± is the standard deviation over ${splits.count} splits.` : "";
  return `Learned from ${splits.trainedPeople} people and tested on ${splits.testedPeople} others. "whitened" is the linear baseline.${spread}`;
}

/** What lowers the figures: missed faces, and training that was cut short. */
export function caveatsOf({ methods, failures }: PoseEvaluation): string[] {
  const cutShort = methods.filter(({ training }) => training?.converged === false).map(({ name }) => name);
  return [
    ...(failures.length > 0 ? [`Photos with no usable face, which count as wrong: ${failures.length}.`] : []),
    ...(cutShort.length > 0 ? [`Training ended before it had converged: ${cutShort.join("; ")}.`] : []),
  ];
}

export function poseReport(evaluation: PoseEvaluation): Report {
  const { dataset, model, features, probeYaws, recognizer, methods, poseTable } = evaluation;
  const probePoses = probeYaws.map(degrees);
  const poses = poseTable.yaws.map(degrees);
  const asItIs: Table = {
    kind: "table",
    columns: ["Probe pose", ...probePoses, "Average"],
    rows: [["Rank 1", ...recognizer.byYaw.map(rate), rate(recognizer.average)]],
  };
  const byMethod: Table = {
    kind: "table",
    columns: ["Method", ...probePoses, "Average", "Gain in points"],
    rows: methods.map((method) => [
      method.name,
      ...method.byYaw.map(rate),
      spreadCell(method.spread),
      points(method.gain),
    ]),
  };
  const series = methods.map(({ name, curve }) => ({ name, points: curve.map((y, k) => [k + 1, y] as const) }));
  const sections: Section[] = [
    {
      heading: features === "pixels" ? "The pixels as they are" : "The recognizer as it is",
      text: `A gallery of ${recognizer.people} people, with one frontal photo each.`,
      blocks: [asItIs],
    },
    {
      heading: `Rank 1 against a frontal gallery, on the features "${features}" (the paper's Table 1)`,
      text: splitsText(evaluation),
      blocks: [byMethod, { kind: "lines", x: { label: "Rank" }, y: { label: "Found", percent: true }, series }],
    },
    {
      heading: "RRNN's lead",
      text: LEADS_TEXT,
      blocks: [
        { kind: "table", columns: ["Over", "Lead"], rows: leadsOf(methods).map((it) => [it.over.name, leadCell(it)]) },
      ],
    },
    {
      heading: "RRNN's rank 1 for each gallery pose and probe pose (the paper's Table 3)",
      blocks: [
        {
          kind: "table",
          columns: ["Gallery", ...poses],
          rows: poseTable.rows.map((row, at) => [poses[at], ...row.map(rate)]),
        },
        {
          kind: "heatmap",
          rowLabel: "Gallery pose",
          columnLabel: "Probe pose",
          rows: poses,
          columns: poses,
          values: poseTable.rows,
        },
      ],
    },
  ];
  const seenBy = features === "pixels" ? "plain pixels" : model;
  const notes = [...caveatsOf(evaluation), ...notesOnTies([methods])];
  if (FITTED_SETS.includes(dataset) && seenBy === BASE.id) notes.push(FITTED_NOTE);
  return { title: `${dataset} across poses, with ${seenBy}`, summary: [findingOf(methods)], notes, sections };
}

export function poseVerificationReport({ features, protocols }: PoseVerification): Report {
  const sections = protocols.map(({ name, setAside, methods }): Section => {
    const rows = methods.map((it) => [it.name, spreadCell(it.accuracy), points(it.gain), ...it.byFold.map(rate)]);
    const folds = methods[0].byFold.map((_, fold) => `Fold ${fold + 1}`);
    return {
      heading: name,
      text: `Accuracy and gain are over folds ${setAside + 1} to ${folds.length}. Settings were chosen on the first folds.`,
      blocks: [{ kind: "table", columns: ["Method", "Accuracy", "Gain in points", ...folds], rows }],
    };
  });
  return { title: `Pair verification on people not trained on, with the features "${features}"`, sections };
}
