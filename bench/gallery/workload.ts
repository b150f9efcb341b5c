import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { condaPython } from "../support/conda";
import { type Bench, dataSet, type Figures, Missing } from "../support/suite";

const SCRIPT = fileURLToPath(new URL("faiss_flat.py", import.meta.url));
export const PROBES = 1024;

/** A contender: writes the default model's embeddings of the people of LFW who have several photos. */
export async function writeRealEmbeddings(folder: string): Promise<Record<string, number>> {
  const { groupByPerson, readLfw } = await import("@rrnn/datasets");
  const { applyHead, extractFeatures } = await import("@rrnn/experiments");
  const { createEngine } = await import("@rrnn/node");
  const people = [...groupByPerson((await readLfw(dataSet("lfw"))).photos).values()].filter(({ length }) => length > 1);
  const engine = await createEngine();
  const features = await extractFeatures(
    engine,
    people.flat().map(({ file }) => file),
  );
  const embeddings = await applyHead(engine.model.head, features);
  await engine.close();
  const found = people
    .map((photos) => photos.flatMap(({ file }) => embeddings.get(file) ?? []))
    .filter(({ length }) => length > 0);
  await writeFile(join(folder, "real.f32"), Float32Array.from(found.flat().flatMap((embedding) => [...embedding])));
  await writeFile(
    join(folder, "people.i32"),
    Int32Array.from(found.flatMap((photos, person) => photos.map(() => person))),
  );
  return { dimensions: found[0][0].length };
}

/** Draws the vectors into the scratch folder, and times FAISS on them. The suite must have the contender `real`. */
export async function drawWorkload(bench: Bench, sizes: number[]): Promise<{ dimensions: number; faiss: Figures }> {
  const python = condaPython("faiss", ["faiss-cpu", "numpy"]);
  if (!python) throw new Missing("no micromamba to install FAISS with");
  const dimensions = (await bench.measure("real", bench.scratch))("dimensions");
  if (typeof dimensions === "string") throw new Missing(dimensions);
  const faiss = await bench.command(python, [SCRIPT, bench.scratch, ...[dimensions, PROBES, ...sizes].map(String)]);
  return { dimensions, faiss };
}

export function shown(figures: Figures, name: string, digits: number): string {
  const figure = figures(name);
  return typeof figure === "number" ? figure.toFixed(digits) : "?";
}
