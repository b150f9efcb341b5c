import type { Figure, Row } from "./suite";

function formatNumber(value: number): string {
  return value.toLocaleString("en", value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });
}

function formatFigure(figure: Figure, unit: string): string {
  return typeof figure === "number" ? `${formatNumber(figure)} ${unit}` : `not measured: ${figure}`;
}

/** Above 1, ours is the better. */
function formatRatio({ ours, theirs, unit }: Row): string {
  if (typeof ours !== "number" || typeof theirs !== "number") return "";
  return `${(unit.endsWith("/s") ? ours / theirs : theirs / ours).toFixed(2)}x`;
}

export function formatTable(rows: readonly Row[]): string {
  const headings = ["Feature", "Interface", "Size", "Ours", "Peer or baseline", "Theirs", "Ratio"];
  const body = rows.map((row) => [
    row.feature,
    row.interface,
    row.size,
    formatFigure(row.ours, row.unit),
    row.peer,
    formatFigure(row.theirs, row.unit),
    formatRatio(row),
  ]);
  return [headings, headings.map(() => "---"), ...body]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`)
    .join("\n");
}
