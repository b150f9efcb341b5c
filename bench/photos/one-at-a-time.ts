// Times photos from JPEG bytes to embeddings, each finished before the next starts.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { NO_TFJS_NODE, tfjsNodeEnv } from "../../test/support/tfjs-node";
import { type Bench, dataSet, type Figures, missing, type Row, type Suite } from "../support/suite";
import type { Peer } from "./peers";

export interface Photos {
  /** Run first, over and over, and not timed. */
  warmUp: string[];
  files: string[];
}

/** Long enough for workers to start and code to be compiled. Other rows time the start. */
const WARM_UP_MS = 2000;

export async function timePhotos(
  photos: Photos,
  embed: (jpeg: Uint8Array) => Promise<unknown[]>,
): Promise<Record<string, number>> {
  const warm = performance.now() + WARM_UP_MS;
  do for (const file of photos.warmUp) await embed(readFileSync(file));
  while (performance.now() < warm);
  const jpegs = photos.files.map((file) => readFileSync(file));
  const pass = async (): Promise<Record<string, number>> => {
    let faces = 0;
    const start = performance.now();
    for (const jpeg of jpegs) faces += (await embed(jpeg)).length;
    if (faces === 0) throw new Error("No face was found, so the time means nothing.");
    return { ms: (performance.now() - start) / jpegs.length, faces };
  };
  // A network is compiled for each size that it meets, which a few photos cannot spread as a long run does.
  await pass();
  return pass();
}

export const contenders: Suite["contenders"] = {
  async ours({ photos, backend }: { photos: Photos; backend?: string }) {
    const { createRecognizer } = await import("@rrnn/node");
    const recognizer = await createRecognizer({ backend });
    return timePhotos(photos, (jpeg) => recognizer.embed(jpeg));
  },
  async peer({ photos, peer }: { photos: Photos; peer: Peer }) {
    const { loadPeer } = await import("./peers");
    return timePhotos(photos, await loadPeer(peer));
  },
};

export async function measurePeer(bench: Bench, photos: Photos, peer: Peer): Promise<Figures> {
  // The peers' WASM builds need parts of tfjs that come with tfjs-node.
  const env = tfjsNodeEnv();
  return env ? bench.measure("peer", { photos, peer }, env) : missing(`no ${NO_TFJS_NODE}`);
}

/** Each face costs time, so a row says how many each side found. */
export function withFaces(name: string, figures: Figures): string {
  const faces = figures("faces");
  return typeof faces === "number" ? `${name}, ${faces} found` : name;
}

/** Our default against each peer on tfjs-node, or our WASM against theirs. */
export async function compare(bench: Bench, size: string, photos: Photos, runtime: Peer["runtime"]): Promise<Row[]> {
  const ours = await bench.measure("ours", { photos, backend: runtime === "WASM" ? "wasm" : undefined });
  const rows: Row[] = [];
  for (const library of ["Human", "face-api"] as const) {
    const theirs = await measurePeer(bench, photos, { library, runtime });
    rows.push({
      feature: `JPEG to embeddings${runtime === "WASM" ? ", on WASM" : ""}`,
      interface: "library",
      size: withFaces(size, ours),
      unit: "ms",
      ours: ours("ms"),
      peer: withFaces(`${library} on ${runtime}`, theirs),
      theirs: theirs("ms"),
    });
  }
  return rows;
}

/** JPEGs spread evenly over a data set. */
export function sampleOf(set: string, count: number): string[] {
  const folder = dataSet(set);
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".jpg"));
  const length = Math.min(count, names.sort().length);
  return Array.from({ length }, (_, index) => join(folder, names[Math.floor((index * names.length) / length)]));
}
