// One RRNN training step. RRNN_BENCH_FULL=1 adds WASM at the paper's size, where autodiff takes minutes.

import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { NO_TFJS_NODE, tfjsNodeEnv } from "../../test/support/tfjs-node";
import type { Workload } from "../rrnn/workload";
import { condaPython } from "../support/conda";
import { type Figure, missing, type Row, type Suite } from "../support/suite";

const PYTORCH = fileURLToPath(new URL("../rrnn/pytorch.py", import.meta.url));

const PAPER: Workload = {
  inputs: 2622,
  hidden: 5000,
  batch: 128,
  steps: 4,
  classes: 0,
  optimizer: "sgd",
  runs: 5,
  warmUps: 1,
};
const SLOW = { runs: 2, warmUps: 1 };
const SMALL: Workload = { ...PAPER, inputs: 256, hidden: 256, runs: 200, warmUps: 20 };
const NATIVE: Workload[] = [
  PAPER,
  { ...PAPER, ...SLOW, optimizer: "adamw" },
  { ...PAPER, ...SLOW, steps: 10, classes: 47 },
  SMALL,
];
const ON_WASM: Workload[] = [
  { ...PAPER, ...SLOW, inputs: 256, hidden: 768 },
  ...(process.env.RRNN_BENCH_FULL === "1" ? [{ ...PAPER, runs: 1, warmUps: 1 }] : []),
];

function row(workload: Workload, feature: string, ours: Figure, peer: string, theirs: Figure, unit = "ms"): Row {
  const { inputs, hidden, batch, steps, classes, optimizer } = workload;
  const sequence = classes > 0 ? `clips of ${steps} frames` : `${steps} steps`;
  const size = `${inputs} inputs, ${hidden} hidden, batch ${batch}, ${sequence}, ${optimizer === "sgd" ? "SGD" : "AdamW"}`;
  return { feature: `RRNN training ${feature}`, interface: "library", size, unit, ours, peer, theirs };
}

export const suite: Suite = {
  contenders: {
    async ours({ workload, backend }: { workload: Workload; backend: "onnx" | "wasm" }) {
      return { ms: await (await import("../rrnn/ours")).stepMs(workload, backend) };
    },
    async tfjsNode(workload: Workload) {
      const tf = createRequire(import.meta.url)("@tensorflow/tfjs-node");
      return { ms: await (await import("../rrnn/autodiff")).stepMs(tf, workload) };
    },
    async tfjsWasm(workload: Workload) {
      const tf = await import("@tensorflow/tfjs-core");
      await import("@tensorflow/tfjs-backend-wasm");
      await (await import("@rrnn/core/gradients")).registerGradients();
      await tf.setBackend("wasm");
      return { ms: await (await import("../rrnn/autodiff")).stepMs(tf, workload) };
    },
  },

  async rows(bench) {
    const python = condaPython("torch", ["pytorch-cpu"]);
    const env = tfjsNodeEnv();
    const rows: Row[] = [];
    for (const workload of NATIVE) {
      const ours = await bench.measure("ours", { workload, backend: "onnx" });
      const torch = python
        ? await bench.command(python, [PYTORCH, JSON.stringify(workload), String(availableParallelism())])
        : missing("no PyTorch (it needs micromamba)");
      rows.push(row(workload, "step", ours("ms"), "PyTorch nn.RNN", torch("ms")));
      const tfjs = env ? await bench.measure("tfjsNode", workload, env) : missing(NO_TFJS_NODE);
      rows.push(row(workload, "step", ours("ms"), "tfjs-node autodiff", tfjs("ms")));
      if (workload !== SMALL)
        rows.push(row(workload, "memory", ours("peakMB"), "PyTorch nn.RNN", torch("peakMB"), "MB"));
    }
    for (const workload of ON_WASM) {
      const ours = await bench.measure("ours", { workload, backend: "wasm" });
      const tfjs = await bench.measure("tfjsWasm", workload);
      rows.push(row(workload, "step on WASM", ours("ms"), "tfjs autodiff on WASM", tfjs("ms")));
    }
    return rows;
  },
};
