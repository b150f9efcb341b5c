// The vectors and the filled galleries. Making them takes longer than the measurements, so they are kept in
// .cache/bench-gallery (2 GB) until the default head or the sizes change.

import { spawnSync } from "node:child_process";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { PhotoInput } from "@rrnn/node";
import type { Engine } from "@rrnn/recognizer";
import { condaPython } from "../support/conda";
import { type Bench, dataSet, type Figures, Missing } from "../support/suite";
import { fileOf, fill, type Workload } from "./ours";

const FOLDER = fileURLToPath(new URL("../../.cache/bench-gallery", import.meta.url));
const PROBES = 1024;
export const SIZES = [100, 10_000, 1_000_000];
export const POSTGRES_SIZE = 30_000;

/** The program and its first argument, to run a script of this folder where FAISS is installed. */
export function faissScript(name: string): [string, string] {
  const python = condaPython("faiss", ["faiss-cpu", "numpy"]);
  if (!python) throw new Missing("no micromamba to install FAISS with");
  return [python, fileURLToPath(new URL(name, import.meta.url))];
}

/** The embeddings of LFW's people with several photos, through a default head fitted on its other people. */
async function writeRealEmbeddings(engine: Engine<PhotoInput>): Promise<void> {
  const { groupByPerson, readLfw } = await import("@rrnn/datasets");
  const { applyHead, defaultLearner } = await import("@rrnn/experiments/internal");
  const { extractFeatures } = await import("@rrnn/experiments");
  const { createBackend } = await import("@rrnn/node");
  const { photos } = await readLfw(dataSet("lfw"));
  const everyone = [...groupByPerson(photos).values()];
  const [people, others] = [everyone.filter(({ length }) => length > 1), everyone.filter(({ length }) => length === 1)];
  const features = await extractFeatures(
    engine,
    photos.map(({ file }) => file),
  );
  const head = await defaultLearner(await createBackend(), features).head(others.flat(), people.flat());
  const embeddings = await applyHead(head, features);
  const found = people
    .map((photos) => photos.flatMap(({ file }) => embeddings.get(file) ?? []))
    .filter(({ length }) => length > 0);
  await writeFile(join(FOLDER, "real.f32"), Float32Array.from(found.flat().flatMap((embedding) => [...embedding])));
  await writeFile(
    join(FOLDER, "people.i32"),
    Int32Array.from(found.flatMap((photos, person) => photos.map(() => person))),
  );
}

/** A contender, so that the engine is gone before anything is timed. */
export async function prepare(): Promise<Record<string, number>> {
  const { createEngine, openGallery } = await import("@rrnn/node");
  const engine = await createEngine();
  try {
    const { id, dimensions } = engine.model.head ?? engine.model;
    const stamp = join(FOLDER, "head.txt");
    const contents = `${id} ${SIZES} ${POSTGRES_SIZE}`;
    if ((await readFile(stamp, "utf8").catch(() => "")) === contents) return { dimensions };
    const [python, script] = faissScript("draw.py");
    await rm(FOLDER, { recursive: true, force: true });
    await mkdir(FOLDER, { recursive: true });
    await writeRealEmbeddings(engine);
    const drawn = spawnSync(python, [script, FOLDER, ...[dimensions, PROBES, ...SIZES, POSTGRES_SIZE].map(String)]);
    if (drawn.status !== 0) throw new Error(`draw.py failed: ${drawn.error ?? drawn.stderr}`);
    for (const size of SIZES) {
      const gallery = await openGallery(fileOf(FOLDER, size));
      await fill(gallery, { folder: FOLDER, dimensions, size });
      await gallery.close();
    }
    await writeFile(stamp, contents);
    return { dimensions };
  } finally {
    await engine.close();
  }
}

/** The suite must have `prepare` among its contenders. */
export async function loadWorkload(bench: Bench): Promise<Omit<Workload, "size">> {
  const dimensions = (await bench.measure("prepare"))("dimensions");
  if (typeof dimensions === "string") throw new Missing(dimensions);
  return { folder: FOLDER, dimensions };
}

export function shown(figures: Figures, name: string, digits: number): string {
  const figure = figures(name);
  return typeof figure === "number" ? figure.toFixed(digits) : "?";
}
