// `train pose`, `eval london`, `eval multipie`, `eval pointing04` and `export`.

import type { SampleOptions } from "@rrnn/core/internal";
import type { FeatureSpace } from "@rrnn/experiments/internal";
import { type Command, Option } from "commander";
import { action } from "../frame/action";
import { openBackend, openEngine } from "../frame/open";
import {
  type Commands,
  fraction,
  positiveInteger,
  positiveNumber,
  type RecognizerFlags,
  weight,
  wholeNumber,
  withRecognizerOptions,
} from "../frame/options";
import type { Run } from "../frame/run";
import { readPhotos, reportSkipped, showComparison } from "./nn4";
import { type EvalFlags, reportFailures, showReport, taskOptions, withEvalOptions } from "./reports";

const NETWORK_FLAGS = ["hidden", "steps", "alpha", "epochs", "learningRate", "optimizer", "batchSize", "seed"] as const;
type NetworkFlags = Pick<SampleOptions, (typeof NETWORK_FLAGS)[number]>;

interface TrainFlags extends RecognizerFlags, NetworkFlags {
  out: string;
  heldOut?: number;
  cache: boolean;
}

const SETS = [
  { name: "london", evaluator: "evaluateLondon", description: "identification across poses on the London set" },
  { name: "multipie", evaluator: "evaluateMultiPie", description: "identification across poses on Multi-PIE" },
  { name: "pointing04", evaluator: "evaluatePointing04", description: "identification across poses on Pointing'04" },
] as const;
const FEATURES: FeatureSpace[] = ["embedding", "mobilefacenet", "faceres", "faceres-root", "pixels"];

function withNetworkOptions(command: Command): Command {
  return command
    .option("--hidden <count>", "hidden units (default: as many as features; the paper has 5000)", positiveInteger)
    .option(
      "--steps <count>",
      "how often a photo is fed (default: the longest walk to frontal, and one)",
      positiveInteger,
    )
    .option("--alpha <weight>", "the weight of the sequence term (default: 0.1)", weight)
    .option(
      "--epochs <count>",
      "the most passes; it stops once validation people no longer gain (default: 1000)",
      positiveInteger,
    )
    .option("--learning-rate <rate>", "(default: 0.0003)", positiveNumber)
    .addOption(new Option("--optimizer <kind>", "(default: adamw)").choices(["adamw", "sgd"]))
    .option("--batch-size <count>", "photos in a step (default: 128)", positiveInteger)
    .option("--seed <number>", "fixes the starting weights and the order (default: 0)", wholeNumber);
}

function trainingOf(flags: NetworkFlags): SampleOptions {
  return Object.fromEntries(NETWORK_FLAGS.filter((name) => name in flags).map((name) => [name, flags[name]]));
}

async function trainPose(run: Run, folder: string, flags: TrainFlags): Promise<void> {
  const [experiments, { encodeRrnn }, { detectLayout }] = await Promise.all([
    import("@rrnn/experiments/internal"),
    import("@rrnn/core"),
    import("@rrnn/datasets"),
  ]);
  const stills = ["ytc", "ytf"].includes(await detectLayout(folder)) ? undefined : await readPhotos(run, folder);
  await experiments.prepareModelPath(flags.out, "pose");
  const options = { heldOut: flags.heldOut, training: trainingOf(flags), ...taskOptions(run, flags) };
  const [engine, backend] = [await openEngine(run, flags), await openBackend(flags)];
  const result = stills
    ? await experiments.trainPoseHead(engine, backend, stills.photos, { ...options, select: stills.select })
    : await experiments.trainPoseHeadOnVideos(engine, backend, folder, options);
  await experiments.writeModelFile(flags.out, encodeRrnn(result.model));

  const { trainedOn, history, bestEpoch, heldOut, failures } = result;
  reportSkipped(run, failures);
  run.record({ file: flags.out, trainedOn, history, bestEpoch, heldOut, skipped: failures.length });
  run.print(`Trained on ${trainedOn.faces} faces of ${trainedOn.people} people, at yaws ${trainedOn.yaws.join(", ")}.`);
  run.print(`Kept epoch ${bestEpoch} of ${history.length}.`);
  await showComparison(run, heldOut);
  run.print(heldOut.gain ? "Training helped." : "Training brought no gain beyond chance on these people.");
  run.print(`Wrote ${flags.out}, with its thresholds. Use it with --head.`);
}

async function exportModel(run: Run, file: string, flags: { out: string; batchSize?: number }): Promise<void> {
  const [experiments, { decodeModelFile }, { loadModelFile }] = await Promise.all([
    import("@rrnn/experiments/internal"),
    import("@rrnn/core"),
    import("@rrnn/node/internal"),
  ]);
  if ((await loadModelFile(file, decodeModelFile)).kind === "nn4") {
    const { description } = await experiments.exportNn4File(file, flags.out, flags.batchSize);
    run.record({ file, out: flags.out, description });
    return run.print(`Wrote ${flags.out}, and ${description}, which describes its input.`);
  }
  const settings = await experiments.exportRrnnFile(file, flags.out, flags.batchSize);
  run.record({ file, out: flags.out, ...settings });
  run.print(`Wrote ${flags.out}. It takes features of ${settings.inputs} values, and gives ${settings.hidden}.`);
}

export function registerPoseCommands({ train, evaluate }: Commands): void {
  const pose = train
    .command("pose")
    .description("train an RRNN that carries turned faces to frontal")
    .argument("<folder>", "a subfolder for each person, or a data set such as Multi-PIE, CFP or London")
    .requiredOption("--out <file>", "where to write the model")
    .option("--held-out <share>", "the share of people to measure and calibrate on (default: 0.2)", fraction)
    .option("--no-cache", "neither read nor write the feature cache");
  withRecognizerOptions(withNetworkOptions(pose), { head: false }).action(action(trainPose));

  for (const { name, evaluator, description } of SETS) {
    const features = new Option("--features <kind>", "what the methods start from (default: embedding)");
    withNetworkOptions(withEvalOptions(evaluate.command(name).description(description)))
      .addOption(features.choices(FEATURES))
      .action(
        action(async (run, folder: string, flags: EvalFlags & NetworkFlags & { features?: FeatureSpace }) => {
          const experiments = await import("@rrnn/experiments/internal");
          const options = { features: flags.features, training: trainingOf(flags), ...taskOptions(run, flags) };
          const [engine, backend] = [await openEngine(run, flags), await openBackend(flags)];
          const evaluation = await experiments[evaluator](engine, backend, folder, options);
          const { failures, ...figures } = evaluation;
          reportFailures(run, failures);
          run.record({ file: folder, ...figures, missed: failures.map(({ file }) => file) });
          await showReport(run, experiments.poseReport(evaluation), flags.report);
        }),
      );
  }
}

export function registerExportCommand(program: Command): void {
  program
    .command("export")
    .description("write a trained RRNN or NN4 as an ONNX file")
    .argument("<model>", "made by `rrnn train pose`, `video` or `nn4`")
    .requiredOption("--out <file.onnx>", "where to write it")
    .option("--batch-size <count>", "examples in each run of the file (default: 1)", positiveInteger)
    .action(action(exportModel));
}
