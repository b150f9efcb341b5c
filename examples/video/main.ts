// RRNN over video, beside single frames, voting and mean pooling, with the paper's ablation of beta.
//
//   npx tsx examples/video/main.ts ytc FOLDER         the paper's protocol, with faces 20 pixels wide
//   npx tsx examples/video/main.ts ytf FOLDER         the pair protocol of YouTube Faces
//   npx tsx examples/video/main.ts stand-ins FOLDER   for those without either; FOLDER holds cfp/ and ytc/

import { parseArgs } from "node:util";
import { evaluateYtc, evaluateYtf, type Report } from "@rrnn/experiments";
import { videoReport, ytfReport } from "@rrnn/experiments/internal";
import { createEngine } from "@rrnn/node";
import { BACKEND_OPTION, chooseBackend } from "../support/backend";
import { exitWithUsage, requireData, requireFolders } from "../support/data";
import { showReport } from "../support/print";
import { compareOnStandIns } from "./stand-ins";

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    ...BACKEND_OPTION,
    hidden: { type: "string" },
    split: { type: "string", default: "04" },
    report: { type: "string", default: "out/video/report.html" },
  },
});
const USAGE =
  "examples/video/main.ts ytc|ytf|stand-ins FOLDER [--backend NAME] [--hidden N] [--split NN] [--report FILE]";
const [mode] = positionals;
let [, folder] = positionals;
if (mode === "stand-ins") folder = requireData(USAGE, folder, ["cfp", "ytc"]);
else if (mode === "ytc" || mode === "ytf") requireFolders(USAGE, { [mode]: folder });
else exitWithUsage(USAGE, ["ytc", "ytf", "cfp"]);

const { backend, engineOptions } = await chooseBackend(flags.backend);
const engine = await createEngine(engineOptions);
const options = { hidden: flags.hidden === undefined ? undefined : Number(flags.hidden) };

async function run(): Promise<Report> {
  if (mode === "ytc") return videoReport(await evaluateYtc(engine, backend, folder, { ...options, faceSize: 20 }));
  if (mode === "ytf") return ytfReport(await evaluateYtf(engine, backend, folder, options));
  return compareOnStandIns(engine, backend, folder, flags.split, options);
}

await showReport(await run().finally(() => engine.close()), flags.report);
