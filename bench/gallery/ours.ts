// Our side of the gallery suite, through `openGallery` on a file, on the vectors that draw.py drew.

import { closeSync, copyFileSync, fsyncSync, openSync, readFileSync, readSync } from "node:fs";
import { join } from "node:path";
import type { EmbeddingModel } from "@rrnn/core/contracts";
import type { Gallery } from "@rrnn/node";
import { medianMs } from "../support/suite";

export interface Workload {
  folder: string;
  dimensions: number;
  size: number;
}

const ADDED_AT_ONCE = 32_768;

export const modelOf = ({ dimensions }: Workload): EmbeddingModel => ({ id: "bench", dimensions });
export const fileOf = (folder: string, size: number): string => join(folder, `gallery-${size}.db`);

function rowsOf(values: Float32Array, dimensions: number): Float32Array[] {
  return Array.from({ length: values.length / dimensions }, (_, row) =>
    values.subarray(row * dimensions, (row + 1) * dimensions),
  );
}

const bufferOf = (file: string): ArrayBuffer => new Uint8Array(readFileSync(file)).buffer;

export function readRows({ folder, dimensions }: Workload, name: string): Float32Array[] {
  return rowsOf(new Float32Array(bufferOf(join(folder, `${name}.f32`))), dimensions);
}

/** Enrols one face a person, named by its row. */
export async function fill(gallery: Gallery, workload: Workload): Promise<void> {
  const { folder, dimensions, size } = workload;
  const source = openSync(join(folder, "gallery.f32"), "r");
  for (let first = 0; first < size; first += ADDED_AT_ONCE) {
    const values = new Float32Array(Math.min(ADDED_AT_ONCE, size - first) * dimensions);
    readSync(source, values);
    await gallery.add(
      modelOf(workload),
      rowsOf(values, dimensions).map((vector, at) => ({ name: `${first + at}`, vector })),
    );
  }
  closeSync(source);
  await gallery.prepare(modelOf(workload));
}

export async function search(workload: Workload & { scratch: string }): Promise<Record<string, number>> {
  const { openGallery } = await import("@rrnn/node");
  const { folder, dimensions, size } = workload;
  const [model, probes] = [modelOf(workload), readRows(workload, `probes-${size}`)];
  const nearest = new Int32Array(bufferOf(join(folder, `nearest-${size}.i32`)));

  // The gallery is changed below.
  const file = fileOf(workload.scratch, size);
  copyFileSync(fileOf(folder, size), file);
  const copy = openSync(file, "r+");
  fsyncSync(copy);
  closeSync(copy);

  const [start, memory] = [performance.now(), process.memoryUsage().rss];
  const gallery = await openGallery(file, { create: false });
  await gallery.search(model, [probes[0]]);
  const open = performance.now() - start;
  const bytes = (process.memoryUsage().rss - memory) / (size * dimensions);

  const large = size > 100_000;
  const one = await medianMs(
    (run) => gallery.search(model, [probes[run]]),
    large ? { runs: 31 } : { runs: 400, warmUps: 400 },
  );
  let agreed = 0;
  const searchBatch = async (run: number): Promise<void> => {
    const found = await gallery.search(model, probes.slice(run * 256, (run + 1) * 256));
    agreed += found.filter(([{ name }], at) => name === `${nearest[run * 256 + at]}`).length;
  };
  const batch = await medianMs(searchBatch, { runs: probes.length / 256, warmUps: 0 });
  const andSearch = (change: (run: number) => Promise<unknown>): Promise<number> =>
    medianMs((run) => change(run).then(() => gallery.search(model, [probes[run]])));
  const add = await andSearch((run) => gallery.add(model, [{ name: `new ${run}`, vector: probes[run] }]));
  const remove = await andSearch((run) => gallery.remove(`${Math.floor((run * size) / 11)}`));
  await gallery.close();
  return { open, bytes, one, batch, add, remove, agreement: (100 * agreed) / probes.length };
}

export async function clusterAlbum(workload: Workload): Promise<Record<string, number>> {
  const [{ calibrate, cluster }, { bcubed }] = await Promise.all([
    import("@rrnn/filter-match"),
    import("@rrnn/datasets"),
  ]);
  const calibration = calibrate(readRows(workload, "strangers").map((embedding, at) => ({ name: `${at}`, embedding })));
  const album = readRows(workload, "album");
  const start = performance.now();
  const numbers = await cluster(album, { calibration });
  const seconds = (performance.now() - start) / 1000;
  return {
    seconds,
    f: bcubed(
      album.map((_, at) => Math.floor(at / 10)),
      numbers,
    ).f,
  };
}
