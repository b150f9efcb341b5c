import { trueAcceptRateAt } from "@rrnn/datasets";
import { percent, percentSpread } from "../common/format";
import type { LinePlot } from "../common/plots";
import type { Report, Section, Table } from "../common/report";
import type { PairEvaluation, ProtocolResult } from "./evaluate";

function summaryTable(protocols: readonly ProtocolResult[]): Table {
  return {
    kind: "table",
    columns: ["Protocol", "Accuracy", "Folds", "AUC", "EER", "TAR at 1% FAR"],
    rows: protocols.map(({ name, accuracy, roc }) => [
      name,
      percentSpread(accuracy),
      accuracy.count,
      percent(roc.area),
      percent(roc.equalErrorRate),
      percent(trueAcceptRateAt(roc, 0.01)),
    ]),
  };
}

function rocPlot(protocols: readonly ProtocolResult[]): LinePlot {
  return {
    kind: "lines",
    x: { label: "False accept rate", log: true, percent: true },
    y: { label: "True accept rate", percent: true },
    series: protocols.map(({ name, roc }) => ({
      name,
      points: roc.points.map((point) => [point.falseAcceptRate, point.trueAcceptRate]),
    })),
  };
}

function foldSection({ name, folds }: ProtocolResult): Section {
  const columns = ["Fold", "Accuracy", "Threshold", "Pairs", "With a missed face"];
  const rows = folds.map((fold) => [
    fold.name,
    percent(fold.accuracy),
    fold.threshold.toPrecision(4),
    fold.pairs,
    fold.missed,
  ]);
  return { heading: `By fold: ${name}`, blocks: [{ kind: "table", columns, rows }] };
}

export function pairReport({ dataset, model, protocols, notes }: PairEvaluation): Report {
  const text =
    `Embedder ${model}. Each fold is judged with a threshold chosen on the others, and a pair with a missed face ` +
    "counts as wrong. Accuracy is the mean ± the standard deviation over folds.";
  const summary = { heading: "Summary", text, blocks: [summaryTable(protocols), rocPlot(protocols)] };
  return { title: `${dataset}: pair verification`, notes, sections: [summary, ...protocols.map(foldSection)] };
}
