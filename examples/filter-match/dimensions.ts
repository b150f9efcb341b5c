// FaceFilter's section 5.2: `fc1` at 64, 128, 256 and 512 dimensions, with and without the filter.
//
//   npx tsx examples/filter-match/dimensions.ts CFP_FOLDER LFW_FOLDER [--backend wasm|onnx|cuda]
//
// It trains as `rrnn train embedding` does, on CFP, and tests on LFW.

import { parseArgs } from "node:util";
import { readCfp, readLfw } from "@rrnn/datasets";
import { compareDimensions, percent } from "@rrnn/experiments/internal";
import { createEngine } from "@rrnn/node";
import { BACKEND_OPTION, chooseBackend } from "../support/backend";
import { requireFolders } from "../support/data";

const { values: flags, positionals } = parseArgs({ options: BACKEND_OPTION, allowPositionals: true });
const [cfpFolder, lfwFolder] = positionals;
const USAGE = "examples/filter-match/dimensions.ts CFP_FOLDER LFW_FOLDER [--backend wasm|onnx|cuda]";
requireFolders(USAGE, { cfp: cfpFolder, lfw: lfwFolder });

const [cfp, lfw] = await Promise.all([readCfp(cfpFolder), readLfw(lfwFolder)]);
// The training settings were chosen on the first two folds.
const folds = lfw.protocol.folds.slice(2);
const { backend, engineOptions } = await chooseBackend(flags.backend);
const engine = await createEngine(engineOptions);
const { rows, enrolled, probes } = await compareDimensions(engine, backend, cfp.photos, folds);
await engine.close();

console.log(
  `LFW folds ${folds.map(({ name }) => name).join(", ")}. Rank-1 is for ${probes} photos among ${enrolled} people.`,
);
console.table(
  Object.fromEntries(
    rows.map(({ dimensions, trained, verification, rank1 }) => [
      trained ? `fc1, ${dimensions}` : `no fc1, ${dimensions}`,
      {
        "pairs, full": percent(verification.full.mean),
        "pairs, filter": percent(verification.filter.mean),
        "rank-1, full": percent(rank1.full),
        "rank-1, filter": percent(rank1.filter),
      },
    ]),
  ),
);
