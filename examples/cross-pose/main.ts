// The paper's Tables 1 and 3, its alpha ablation, and walking to frontal against one jump, on four kinds of features.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { evaluateLondon, evaluateMultiPie, writeReport } from "@rrnn/experiments";
import {
  evaluateCfpPoses,
  evaluatePointing04,
  FEATURE_SPACES,
  type LabelledEvaluation,
  poseOverview,
  poseReport,
  poseVerificationReport,
} from "@rrnn/experiments/internal";
import { createEngine, type Engine } from "@rrnn/node";
import { BACKEND_OPTION, chooseBackend } from "../support/backend";
import { exitWithUsage, requireData } from "../support/data";
import { showReport } from "../support/print";
import { NN4_FILE } from "../train-nn4/recipe";
import { provideNn4 } from "./nn4";

const EVALUATORS = { london: evaluateLondon, pointing04: evaluatePointing04, multipie: evaluateMultiPie };
const POSED_SETS = Object.keys(EVALUATORS) as (keyof typeof EVALUATORS)[];
const KINDS = ["nn4", ...FEATURE_SPACES] as const;
type Kind = (typeof KINDS)[number];
const OUT = join("out", "cross-pose");
const USAGE = `examples/cross-pose/main.ts DATA [--only ${POSED_SETS.join("|")}|cfp]
  [--features ${KINDS.join("|")}] [--nn4 FILE] [--no-ablation] [--backend wasm|onnx|cuda]`;

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    ...BACKEND_OPTION,
    features: { type: "string", multiple: true },
    only: { type: "string" },
    nn4: { type: "string" },
    "no-ablation": { type: "boolean" },
  },
});
const onCfp = flags.only === "cfp";
const kinds = (flags.features ?? (onCfp ? ["embedding"] : ["pixels", "nn4", "mobilefacenet", "embedding"])) as Kind[];
const wanted = POSED_SETS.filter((set) => set === (flags.only ?? set));
if (kinds.some((kind) => !KINDS.includes(kind)) || (wanted.length === 0 && !onCfp)) exitWithUsage(USAGE);
if (onCfp && kinds.includes("nn4"))
  exitWithUsage(`${USAGE}\nNN4 learns from CFP's people, so it cannot be tested on them.`);

const data = requireData(USAGE, positionals[0], flags.only ? [flags.only] : []);
const has = (set: string): boolean => data !== undefined && existsSync(join(data, set));
const sets = wanted.filter(has);
if (sets.length === 0 && !onCfp) exitWithUsage(`${USAGE}\nAny one of these sets will do.`, wanted);

const { backend, engineOptions } = await chooseBackend(flags.backend);
// The default model adds a correction to this one, which was fitted on London and Pointing'04.
const engine = await createEngine({ ...engineOptions, model: "rrnn-1" });
const ablations = flags["no-ablation"] ? { alphas: [], oneJump: false } : {};
const evaluations: LabelledEvaluation[] = [];
const notes = [
  "The embedding is rrnn-1's: the default one without its correction, which was fitted on London and Pointing'04. Half of London's people informed its settings.",
];

async function verifyOnCfp(features: Exclude<Kind, "nn4">): Promise<void> {
  // What RRNN costs on frontal faces matters for the embedding that the recognizer matches on.
  const lfw = features === "embedding" && has("lfw") ? join(data, "lfw") : undefined;
  const verification = await evaluateCfpPoses(engine, backend, join(data, "cfp"), { ...ablations, features, lfw });
  await showReport(poseVerificationReport(verification), join(OUT, `cfp-${features}.html`));
}

async function identify(kind: Kind, seeing: Engine): Promise<void> {
  for (const set of sets) {
    const features = kind === "nn4" ? "embedding" : kind;
    const evaluation = await EVALUATORS[set](seeing, backend, join(data, set), { ...ablations, features });
    evaluations.push({ ...evaluation, label: kind });
    const [report, page] = [poseReport(evaluation), join(OUT, `${set}-${kind}.html`)];
    await writeReport(page, report);
    console.log(`${evaluation.dataset}, ${kind}: ${report.summary}\n  Pose by pose: ${page}`);
  }
}

async function identifyWithNn4(): Promise<void> {
  const file = flags.nn4 ?? (await provideNn4(engine, backend, data));
  if (!file) return void notes.push(`NN4 is left out: it needs ${NN4_FILE}, --nn4 FILE, or cfp/ to train on.`);
  const nn4 = await createEngine({ ...engineOptions, embedder: { file } });
  await identify("nn4", nn4).finally(() => nn4.close());
}

console.log("Finding faces, which is done once, and training. This takes minutes.");
for (const kind of kinds) {
  if (kind === "nn4") await identifyWithNn4();
  else await (onCfp ? verifyOnCfp(kind) : identify(kind, engine));
}
await engine.close();
if (evaluations.length > 0) await showReport(poseOverview(evaluations, notes), join(OUT, "index.html"));
else if (!onCfp) exitWithUsage(`${USAGE}\n${notes.at(-1)}`, ["cfp"]);
