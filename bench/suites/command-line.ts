// Whole processes, so start-up counts on both sides.

import { copyFile, mkdir } from "node:fs/promises";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "tsup";
import { RRNN_BIN } from "../../test/support/cli";
import { NO_TFJS_NODE, tfjsNodeEnv } from "../../test/support/tfjs-node";
import { sampleOf } from "../photos/one-at-a-time";
import { type Bench, type Figure, type Figures, median, missing, type Row, type Suite } from "../support/suite";

const fromHere = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const BUILT = fromHere("../../.cache/bench/");
const PEER = "Human on tfjs-node";

/** Plain JavaScript, as ours is, so that the peer does not pay for a TypeScript loader. */
async function buildHumanCommand(): Promise<void> {
  const entry = { human: fromHere("../photos/human-cli.ts") };
  await build({ entry, outDir: BUILT, format: "esm", target: "es2022", config: false, silent: true });
}

function rrnn(bench: Bench, ...args: string[]): Promise<Figures> {
  return bench.command(process.execPath, [RRNN_BIN, ...args, "--json"]);
}

async function human(bench: Bench, path: string): Promise<Figures> {
  const env = tfjsNodeEnv();
  return env ? bench.command(process.execPath, [join(BUILT, "human.js"), path], env) : missing(`no ${NO_TFJS_NODE}`);
}

async function medianWallMs(run: () => Promise<Figures>): Promise<Figure> {
  const times: Figure[] = [];
  for (let count = 0; count < 3; count++) times.push((await run())("wallMs"));
  return times.find((time) => typeof time === "string") ?? median(times as number[]);
}

async function compareCold(bench: Bench): Promise<Row> {
  const [first, second] = sampleOf("lfw", 2);
  return {
    feature: "Cold start",
    interface: "CLI",
    size: "`rrnn verify` on 2 portraits",
    unit: "ms",
    ours: await medianWallMs(() => rrnn(bench, "verify", first, second)),
    peer: `${PEER}, 1 portrait`,
    theirs: await medianWallMs(() => human(bench, first)),
  };
}

async function compareFolder(bench: Bench, count: number): Promise<Row> {
  const folder = join(bench.scratch, String(count));
  await mkdir(folder);
  const files = sampleOf("lfw", count);
  for (const file of files) await copyFile(file, join(folder, basename(file)));
  const rate = (ms: Figure): Figure => (typeof ms === "number" ? (1000 * files.length) / ms : ms);
  return {
    feature: "Embed a folder",
    interface: "CLI",
    size: `${files.length} portraits`,
    unit: "photos/s",
    ours: rate((await rrnn(bench, "embed", folder))("wallMs")),
    peer: PEER,
    theirs: rate((await human(bench, folder))("wallMs")),
  };
}

export const suite: Suite = {
  contenders: {},
  async rows(bench) {
    await buildHumanCommand();
    return [await compareCold(bench), await compareFolder(bench, 20), await compareFolder(bench, 300)];
  },
};
