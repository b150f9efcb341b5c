// What the experiments on research data share: the command line, the backend and the features.

import { relative } from "node:path";
import { parseArgs } from "node:util";
import type { Backend } from "@rrnn/core";
import type { Sample } from "@rrnn/datasets";
import { type DegradedExtractions, extractionsOf, studyPhotos } from "@rrnn/experiments/internal";
import { createEngine } from "@rrnn/node";
import { BACKEND_OPTION, chooseBackend } from "./backend";
import { requireData } from "./data";

export interface Setup {
  /** The folder that holds the data sets. */
  data: string;
  backend: Backend;
  openEngine(): ReturnType<typeof createEngine>;
  /** With the degraded copies that fitting the default head takes. */
  featuresOf(photos: readonly Sample[]): Promise<DegradedExtractions>;
}

const RESEARCH_DATA = ["lfw", "cfp", "london", "fairface", "mfr2", "pointing04", "wider"];

/** `sets` are the subfolders that the example reads. */
export async function setUp(sets: readonly string[] = RESEARCH_DATA): Promise<Setup> {
  const { values, positionals } = parseArgs({ options: BACKEND_OPTION, allowPositionals: true });
  const data = requireData(`${relative(".", process.argv[1])} DATA [--backend wasm|onnx|cuda]`, positionals[0], sets);
  const { backend, engineOptions } = await chooseBackend(values.backend);
  const openEngine: Setup["openEngine"] = () => createEngine(engineOptions);
  return {
    data,
    backend,
    openEngine,
    async featuresOf(photos) {
      const engine = await openEngine();
      return extractionsOf(await studyPhotos(engine, photos).finally(() => engine.close()));
    },
  };
}
