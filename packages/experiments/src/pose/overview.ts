// Several pose evaluations side by side: for each data set, a column for each kind of features.

import type { Report, Section, Table } from "../common/report";
import { leadsOf, notesOnTies, overallFinding } from "./findings";
import type { PoseEvaluation } from "./identify";
import { caveatsOf, LEADS_TEXT, leadCell, splitsText, spreadCell } from "./report";

/** `label` names the features. */
export type LabelledEvaluation = PoseEvaluation & { label: string };

/** `cellsOf` gives one column, as pairs of a row's name and its cell. */
function tableOf(
  corner: string,
  evaluations: LabelledEvaluation[],
  cellsOf: (evaluation: PoseEvaluation) => [string, string | number][],
): Table {
  const columns = evaluations.map(cellsOf);
  return {
    kind: "table",
    columns: [corner, ...evaluations.map(({ label }) => label)],
    rows: columns[0].map(([name], row) => [name, ...columns.map((cells) => cells[row][1])]),
  };
}

export function poseOverview(all: readonly LabelledEvaluation[], notes: readonly string[] = []): Report {
  const sections = [...Map.groupBy(all, ({ dataset }) => dataset)].flatMap(([dataset, evaluations]): Section[] => [
    {
      heading: `${dataset}: rank 1 against a frontal gallery`,
      text: splitsText(evaluations[0]),
      blocks: [
        tableOf("Method", evaluations, ({ methods }) => methods.map(({ name, spread }) => [name, spreadCell(spread)])),
        tableOf("Mean epoch kept", evaluations, ({ methods }) =>
          methods.flatMap(({ name, training }) => (training ? [[`${name}: epochs`, Math.round(training.epochs)]] : [])),
        ),
      ],
    },
    {
      heading: `${dataset}: RRNN's lead`,
      text: LEADS_TEXT,
      blocks: [
        tableOf("Over", evaluations, ({ methods }) => leadsOf(methods).map((it) => [it.over.name, leadCell(it)])),
      ],
    },
  ]);
  const nameOf = ({ dataset, label }: LabelledEvaluation): string => `${dataset}, ${label}`;
  const results = all.map(({ methods }) => methods);
  return {
    title: "RRNN across poses",
    summary: [overallFinding(results)],
    notes: [
      ...notes,
      ...notesOnTies(results),
      ...all.flatMap((it) => caveatsOf(it).map((note) => `${nameOf(it)}. ${note}`)),
    ],
    sections,
  };
}
