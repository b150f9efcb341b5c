// What the suites of the command line share. They time whole processes, so start-up counts on both sides.

import { cp } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "tsup";
import { RRNN_BIN } from "../../test/support/cli";
import { NO_TFJS_NODE, tfjsNodeEnv } from "../../test/support/tfjs-node";
import { sampleOf } from "../photos/one-at-a-time";
import { type Bench, type Figure, type Figures, median, missing, type Row, rate } from "../support/suite";

const fromHere = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const BUILT = fromHere("../../.cache/bench/");
export const HUMAN = "Human on tfjs-node";
/** The portraits in the usual folder. */
export const FOLDER = 600;

let built: Promise<void> | undefined;
let humanOnFolder: Promise<Figure> | undefined;

export function rrnn(bench: Bench, ...args: string[]): Promise<Figures> {
  // A photo or clip that is refused is a result, and part of the work.
  const statuses = ["enroll", "train"].includes(args[0]) ? [0, 1] : [0];
  return bench.command(process.execPath, [RRNN_BIN, ...args, "--json"], {}, statuses);
}

export async function human(bench: Bench, path: string): Promise<Figures> {
  const env = tfjsNodeEnv();
  if (!env) return missing(`no ${NO_TFJS_NODE}`);
  // Plain JavaScript, as ours is, so that the peer does not pay for a TypeScript loader.
  const entry = { human: fromHere("../photos/human-cli.ts") };
  built ??= build({ entry, outDir: BUILT, format: "esm", target: "es2025", config: false, silent: true });
  await built;
  return bench.command(process.execPath, [join(BUILT, "human.js"), path], env);
}

/** Portraits in a subfolder for each person. */
export async function layOut(bench: Bench, count: number): Promise<string> {
  const folder = join(bench.scratch, String(count));
  for (const file of sampleOf("lfw", count)) await cp(file, join(folder, basename(dirname(file)), basename(file)));
  return folder;
}

/** Human's photos a second on the usual folder. It takes over a minute, so the suites share one run. */
export function humanRate(bench: Bench): Promise<Figure> {
  humanOnFolder ??= layOut(bench, FOLDER).then(async (folder) => rate(FOLDER, await human(bench, folder)));
  return humanOnFolder;
}

/** Fills the cache of optimised networks, as any earlier use would have. */
export async function warmUp(bench: Bench, ...photos: string[]): Promise<void> {
  await rrnn(bench, "embed", ...sampleOf("lfw", 20), ...photos);
}

export function middle(all: Figure[]): Figure {
  return all.find((figure) => typeof figure === "string") ?? median(all as number[]);
}

export function cliRow(feature: string, size: string, unit: string, ours: Figure, peer: string, theirs: Figure): Row {
  return { feature, interface: "CLI", size, unit, ours, peer, theirs };
}

export const portraits = (count: number): string => `${count.toLocaleString("en")} portraits`;

/** For a command that Human lacks. Its embedding alone is the least that a program built on it would cost. */
export async function besideEmbedding(bench: Bench, feature: string, size: string, ours: Figure): Promise<Row> {
  return cliRow(feature, size, "photos/s", ours, `${HUMAN}, only embedding ${FOLDER}`, await humanRate(bench));
}
