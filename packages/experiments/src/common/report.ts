// One HTML page with no scripts and nothing to fetch.

import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { unwritable } from "@rrnn/node/internal";
import { Markup, markup } from "./markup";
import { drawHeatMap, drawLines, type HeatMap, type LinePlot } from "./plots";

export interface Table {
  kind: "table";
  columns: readonly string[];
  rows: readonly (readonly (string | number)[])[];
}

export type Block = Table | LinePlot | HeatMap;

export interface Section {
  heading: string;
  text?: string;
  blocks: readonly Block[];
}

/** A page of tables and plots, for `writeReport`. */
export interface Report {
  title: string;
  /** What the figures show, in words. */
  summary?: readonly string[];
  /** What a reader must know before trusting the figures. */
  notes?: readonly string[];
  sections: readonly Section[];
}

const STYLE = new Markup(`
body { font: 16px/1.5 system-ui, sans-serif; color: #1a1a1a; background: #fff; max-width: 56rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem }
.note { border-left: 4px solid #e69f00; background: #fdf6e7; padding: 0.5rem 1rem }
figure { margin: 1.5rem 0; overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 0.3rem 0.8rem; border-bottom: 1px solid #ddd; text-align: right }
th:first-child, td:first-child { text-align: left }
svg { max-width: 100%; font-size: 12px; text-anchor: middle }
svg .end { text-anchor: end }
svg .label { font-size: 14px; font-weight: 600 }
svg .grid { stroke: #e2e2e2 }
figcaption span { display: inline-block; margin-right: 1.5rem; font-size: 14px }
figcaption i { display: inline-block; width: 1.2rem; height: 4px; margin-right: 0.4rem; vertical-align: middle }
`);

function drawTable({ columns, rows }: Table): Markup {
  return markup`<figure><table><thead><tr>${columns.map((name) => markup`<th>${name}</th>`)}</tr></thead>
    <tbody>${rows.map((row) => markup`<tr>${row.map((cell) => markup`<td>${cell}</td>`)}</tr>\n`)}</tbody></table></figure>`;
}

function drawBlock(block: Block): Markup {
  if (block.kind === "table") return drawTable(block);
  return block.kind === "lines" ? drawLines(block) : drawHeatMap(block);
}

function drawSection({ heading, text, blocks }: Section): Markup {
  return markup`<section><h2>${heading}</h2>${text && markup`<p>${text}</p>`}${blocks.map(drawBlock)}</section>\n`;
}

export function renderReport({ title, summary = [], notes = [], sections }: Report): string {
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title><style>${STYLE}</style></head>
<body><h1>${title}</h1>${summary.map((text) => markup`<p>${text}</p>`)}
${notes.map((note) => markup`<p class="note">${note}</p>`)}
${sections.map(drawSection)}</body></html>
`.text;
}

/** Writes one HTML page that has no scripts and fetches nothing. */
export async function writeReport(file: string, report: Report): Promise<void> {
  const page = renderReport(report);
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, page);
  } catch (error) {
    throw unwritable(file, error);
  }
}
