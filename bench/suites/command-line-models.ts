// The commands that train, evaluate and export. Those that read photos start from them, with no cached features.

import { existsSync } from "node:fs";
import { cp, readFile, writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { besideEmbedding, cliRow, middle, portraits, rrnn, warmUp } from "../cli/commands";
import { condaPython } from "../support/conda";
import { type Bench, dataSet, type Figure, type Figures, type Row, rate, type Suite } from "../support/suite";

const TORCH_EXPORT = fileURLToPath(new URL("../cli/torch_export.py", import.meta.url));
const LONDON_PHOTOS = 600;
/** Of each kind, in each fold. */
const LFW_PAIRS = 30;

async function copyPart(bench: Bench, set: string, files: Iterable<string>): Promise<string> {
  for (const file of files) await cp(file, join(bench.scratch, set, relative(dataSet(set), file)));
  return join(bench.scratch, set);
}

async function layOutLfw(bench: Bench): Promise<{ folder: string; photos: number }> {
  const { readLfw } = await import("@rrnn/datasets");
  const [header, ...lines] = (await readFile(join(dataSet("lfw"), "pairs.txt"), "utf8")).trim().split(/\r?\n/);
  const [folds, half] = header.split(/\s+/).map(Number);
  const kept = lines.filter((_, at) => at % half < LFW_PAIRS);
  const { protocol } = await readLfw(dataSet("lfw"));
  const pairs = protocol.folds.flatMap(({ pairs }) => pairs.filter((_, at) => at % half < LFW_PAIRS));
  const files = new Set(pairs.flatMap(({ left, right }) => [left.file, right.file]));
  const folder = await copyPart(bench, "lfw", files);
  await writeFile(join(folder, "pairs.txt"), [`${folds}\t${LFW_PAIRS}`, ...kept].join("\n"));
  return { folder, photos: files.size };
}

async function compareExport(bench: Bench, model: string): Promise<Row> {
  const { decodeRrnn } = await import("@rrnn/core");
  const { inputs, hidden, steps } = decodeRrnn(await readFile(model)).settings;
  const [weights, out] = ["weights.pt", "model.onnx"].map((name) => join(bench.scratch, name));
  const python = condaPython("torch-onnx", ["pytorch-cpu", "onnx"]);
  const torch = async (task: string): Promise<Figure> => {
    if (!python) return "no PyTorch (it needs micromamba)";
    const args = [TORCH_EXPORT, task, weights, out, ...[inputs, hidden, steps].map(String)];
    return (await bench.command(python, args))("wallMs");
  };
  await torch("save");
  const [ours, theirs]: Figure[][] = [[], []];
  for (let run = 0; run < 3; run++) {
    ours.push((await rrnn(bench, "export", model, "--out", out))("wallMs"));
    theirs.push(await torch("export"));
  }
  const size = `an RRNN of ${inputs} inputs and ${hidden} hidden`;
  return cliRow("`export`", size, "ms", middle(ours), "PyTorch torch.onnx.export", middle(theirs));
}

export const suite: Suite = {
  contenders: {},
  async *rows(bench) {
    const { readLondon } = await import("@rrnn/datasets");
    const photos = (await readLondon(dataSet("london"))).slice(0, LONDON_PHOTOS).map(({ file }) => file);
    const london = await copyPart(bench, "london", photos);
    const train = async (kind: string, folder: string): Promise<Figures> => {
      const out = join(bench.scratch, kind);
      const figures = await rrnn(bench, "train", kind, folder, "--out", out, "--no-cache");
      if (!existsSync(out)) throw new Error(`train ${kind} wrote no model.`);
      return figures;
    };
    await warmUp(bench);
    for (const kind of ["pose", "embedding"]) {
      const ours = rate(photos.length, await train(kind, london));
      yield besideEmbedding(bench, `\`train ${kind}\``, portraits(photos.length), ours);
    }
    yield compareExport(bench, join(bench.scratch, "pose"));

    const lfw = await layOutLfw(bench);
    const evaluated = rate(lfw.photos, await rrnn(bench, "eval", "lfw", lfw.folder, "--no-cache"));
    yield besideEmbedding(bench, "`eval lfw`", portraits(lfw.photos), evaluated);

    // It also decodes the clips, and follows the face through the frames between those that count here.
    const video = await train("video", dataSet("ytc"));
    const frames = video("frames");
    const size = `${frames} frames kept from ${video("clips")} clips`;
    yield besideEmbedding(bench, "`train video`", size, typeof frames === "number" ? rate(frames, video) : frames);
  },
};
