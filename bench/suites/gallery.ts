// A gallery file beside FAISS's flat index, on people drawn with the covariances of real embeddings.

import { availableParallelism } from "node:os";
import { clusterAlbum, search } from "../gallery/ours";
import { faissScript, loadWorkload, prepare, SIZES, shown } from "../gallery/workload";
import type { Figure, Row, Suite } from "../support/suite";

const FAISS = "FAISS IndexFlatL2";

function row(feature: string, size: string, unit: string, ours: Figure, peer: string, theirs: Figure): Row {
  return { feature, interface: "library", size, unit, ours, peer, theirs };
}

export const suite: Suite = {
  contenders: { prepare, search, clusterAlbum },
  async *rows(bench) {
    const workload = { ...(await loadWorkload(bench)), scratch: bench.scratch };
    const [python, script] = faissScript("faiss_flat.py");
    const args = [script, workload.folder, ...[workload.dimensions, ...SIZES].map(String)];
    const installed = await bench.command(python, args);
    const settings = [installed];
    // As installed, FAISS's threads and OpenBLAS's wait for the same cores. A batch is far quicker without FAISS's own.
    for (const threads of [1, availableParallelism()]) {
      settings.push(await bench.command(python, args, { OMP_NUM_THREADS: "1", OPENBLAS_NUM_THREADS: `${threads}` }));
    }
    const faiss = (name: string): Figure => {
      const times = settings.map((figures) => figures(name));
      return times.find((time) => typeof time === "string") ?? Math.min(...(times as number[]));
    };
    for (const size of SIZES) {
      const ours = await bench.measure("search", { ...workload, size });
      const faces = `${size.toLocaleString("en")} faces`;
      const agreeing = `${faces}; same top result for ${shown(ours, "agreement", 1)}%`;
      yield* [
        row("Gallery search, one query", agreeing, "ms", ours("one"), FAISS, faiss(`one ${size}`)),
        row(
          "Gallery search, 256 queries",
          faces,
          "ms",
          ours("batch"),
          `${FAISS}, as installed`,
          installed(`batch ${size}`),
        ),
        row(
          "Gallery search, 256 queries",
          faces,
          "ms",
          ours("batch"),
          `${FAISS}, threads tuned`,
          faiss(`batch ${size}`),
        ),
      ];
      if (size !== SIZES.at(-1)) continue;
      yield* [
        row("Gallery opening and first search", faces, "ms", ours("open"), FAISS, faiss("open")),
        row("Gallery memory", faces, "bytes a dimension", ours("bytes"), FAISS, faiss("bytes")),
        row("Gallery add one, then search", faces, "ms", ours("add"), "Opening it again", ours("open")),
        row("Gallery remove one, then search", faces, "ms", ours("remove"), "Opening it again", ours("open")),
      ];
    }
    const album = await bench.measure("clusterAlbum", workload);
    const scored = `50,000 faces; BCubed F ${shown(album, "f", 3)}`;
    yield row("Clustering", scored, "s", album("seconds"), "Our limit of a minute", 60);
  },
};
