import { percent } from "./format";
import { type Markup, markup } from "./markup";

export interface Axis {
  label: string;
  /** Points at or below zero are left out. */
  log?: boolean;
  /** Shows 0.5 as 50%. */
  percent?: boolean;
}

export interface LinePlot {
  kind: "lines";
  x: Axis;
  y: Axis;
  series: readonly { name: string; points: readonly (readonly [number, number])[] }[];
}

export interface HeatMap {
  kind: "heatmap";
  rowLabel: string;
  columnLabel: string;
  rows: readonly (string | number)[];
  columns: readonly (string | number)[];
  /** Shares from 0 to 1, by row and then column. */
  values: readonly (readonly (number | null)[])[];
}

interface Scale {
  ticks: { at: number; text: string }[];
  place(value: number): number;
}

/** Okabe and Ito's colours, which stay apart for colour-blind readers. */
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"];
const FRAME = { width: 640, height: 360, left: 72, right: 620, top: 14, bottom: 308 };
const CELL = { width: 58, height: 32, left: 110, top: 52 };
const MOST_MARKED_POINTS = 20;

function tickStep(span: number, isWhole: boolean): number {
  const power = 10 ** Math.floor(Math.log10(span / 6));
  const step = [1, 2, 5].map((factor) => factor * power).find((candidate) => span / candidate <= 6) ?? 10 * power;
  return isWhole ? Math.max(1, step) : step;
}

function createScale(axis: Axis, values: readonly number[], from: number, to: number): Scale {
  const position = axis.log ? Math.log10 : (value: number): number => value;
  const low = position(values.reduce((a, b) => Math.min(a, b), values[0] ?? 1));
  const high = position(values.reduce((a, b) => Math.max(a, b), values[0] ?? 1));
  const isWhole = !axis.percent && values.every(Number.isInteger);
  const step = axis.log ? 1 : tickStep(high - low || Math.abs(high) || 1, isWhole);
  const last = Math.ceil(high / step - 1e-9);
  const first = Math.min(last - 1, Math.floor(low / step + 1e-9));
  const pixel = (steps: number): number => Number((from + ((steps - first) / (last - first)) * (to - from)).toFixed(1));
  const ticks = Array.from({ length: last - first + 1 }, (_, index) => {
    const value = axis.log ? 10 ** (first + index) : (first + index) * step;
    const shown = Number((axis.percent ? 100 * value : value).toPrecision(10));
    return { at: pixel(first + index), text: axis.percent ? `${shown}%` : `${shown}` };
  });
  return { ticks, place: (value) => pixel(position(value) / step) };
}

export function drawLines({ x, y, series }: LinePlot): Markup {
  const fits = (axis: Axis, value: number): boolean => Number.isFinite(value) && (!axis.log || value > 0);
  const lines = series.map(({ points }) => points.filter(([a, b]) => fits(x, a) && fits(y, b)));
  const valuesOn = (side: 0 | 1): number[] => lines.flat().map((point) => point[side]);
  const { width, height, left, right, top, bottom } = FRAME;
  const across = createScale(x, valuesOn(0), left, right);
  const up = createScale(y, valuesOn(1), bottom, top);
  const colour = (index: number): string => COLOURS[index % COLOURS.length];

  const grid = [
    across.ticks.map(
      ({ at, text }) => markup`<path class="grid" d="M${at} ${top}V${bottom}"/>
        <text x="${at}" y="${bottom + 18}">${text}</text>`,
    ),
    up.ticks.map(
      ({ at, text }) => markup`<path class="grid" d="M${left} ${at}H${right}"/>
        <text class="end" x="${left - 8}" y="${at + 4}">${text}</text>`,
    ),
  ];
  const curves = lines.map((points, index) => {
    const placed = points.map(([a, b]) => [across.place(a), up.place(b)]);
    const marks = placed.length > MOST_MARKED_POINTS ? [] : placed;
    return markup`<polyline fill="none" stroke="${colour(index)}" stroke-width="2" points="${placed.join(" ")}"/>
      ${marks.map(([cx, cy]) => markup`<circle cx="${cx}" cy="${cy}" r="3" fill="${colour(index)}"/>`)}`;
  });
  const legend = series.map(
    ({ name }, index) => markup`<span><i style="background:${colour(index)}"></i>${name}</span>`,
  );
  return markup`<figure><svg role="img" aria-label="${y.label} by ${x.label}" width="${width}" viewBox="0 0 ${width} ${height}">
    ${grid}${curves}
    <text class="label" x="${(left + right) / 2}" y="${height - 10}">${x.label}</text>
    <text class="label" transform="translate(14 ${(top + bottom) / 2}) rotate(-90)">${y.label}</text>
    </svg><figcaption>${legend}</figcaption></figure>`;
}

export function drawHeatMap({ rowLabel, columnLabel, rows, columns, values }: HeatMap): Markup {
  const known = values.flat().filter((value): value is number => Number.isFinite(value));
  const [low, high] = [Math.min(...known), Math.max(...known)];
  const width = CELL.left + columns.length * CELL.width;
  const height = CELL.top + rows.length * CELL.height;
  const middle = (column: number): number => CELL.left + (column + 0.5) * CELL.width;
  const baseline = (row: number): number => CELL.top + (row + 0.5) * CELL.height + 4;

  const drawCell = (value: number | null, row: number, column: number): Markup => {
    const isKnown = value !== null && Number.isFinite(value);
    const depth = isKnown ? (high > low ? (value - low) / (high - low) : 1) : 0;
    const fill = isKnown ? `hsl(205 70% ${Math.round(94 - 62 * depth)}%)` : "#f4f4f4";
    return markup`<rect x="${middle(column) - CELL.width / 2}" y="${CELL.top + row * CELL.height}"
      width="${CELL.width - 2}" height="${CELL.height - 2}" fill="${fill}"/>
      <text x="${middle(column)}" y="${baseline(row)}" fill="${depth > 0.8 ? "#fff" : "#111"}">${isKnown ? percent(value, 1) : "-"}</text>`;
  };
  return markup`<figure><svg role="img" aria-label="${rowLabel} by ${columnLabel}" width="${width}" viewBox="0 0 ${width} ${height}">
    <text class="label" x="${(CELL.left + width) / 2}" y="16">${columnLabel}</text>
    <text class="label" transform="translate(14 ${(CELL.top + height) / 2}) rotate(-90)">${rowLabel}</text>
    ${columns.map((name, column) => markup`<text x="${middle(column)}" y="${CELL.top - 10}">${name}</text>`)}
    ${rows.map((name, row) => markup`<text class="end" x="${CELL.left - 10}" y="${baseline(row)}">${name}</text>`)}
    ${values.map((line, row) => line.map((value, column) => drawCell(value, row, column)))}
    </svg></figure>`;
}
