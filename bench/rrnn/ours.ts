import { trainRrnn } from "@rrnn/core";
import { createRandom } from "@rrnn/core/contracts";
import { createBackend } from "@rrnn/node";
import { median } from "../support/suite";
import type { Workload } from "./workload";

/** From one progress report of the public trainer to the next, so making the batch counts too. */
export async function stepMs(workload: Workload, backend: "onnx" | "wasm"): Promise<number> {
  const { inputs, hidden, batch, steps, classes, optimizer, runs, warmUps } = workload;
  const random = createRandom(1);
  const vectors = Array.from({ length: batch * steps }, () => new Float32Array(inputs).map(random.normal));
  const draw = (length: number): Float32Array[] =>
    Array.from({ length }, () => vectors[random.integer(vectors.length)]);
  const sequences = Array.from({ length: batch * (warmUps + runs) }, (_, index) => ({
    inputs: draw(classes > 0 ? steps : 1),
    targets: draw(steps),
    label: String(index % classes),
  }));
  const times: number[] = [];
  await trainRrnn(await createBackend(backend), sequences, {
    ...(classes > 0 ? { alpha: 0, beta: 1 } : { alpha: 0.1, beta: 0 }),
    hidden,
    batchSize: batch,
    optimizer,
    learningRate: 1e-4,
    epochs: 1,
    onProgress: () => times.push(performance.now()),
  });
  return median(times.slice(warmUps).map((time, run) => time - times[warmUps + run - 1]));
}
