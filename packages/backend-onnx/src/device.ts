// Tensors that stay on the GPU between runs. onnxruntime-node has them for WebGPU alone.

import { mapValues } from "@rrnn/core/internal";
import type { Tensor } from "onnxruntime-node";
import { encodeModel } from "./graph/encode";
import type { Value } from "./graph/value";
import type { Runtime } from "./runtime";

/** Such a tensor cannot be read, so this copies them by running a graph that only passes them on. */
export async function download(
  runtime: Runtime,
  tensors: Record<string, Tensor>,
): Promise<Record<string, Float32Array>> {
  const inputs = Object.entries(tensors).map(([name, { dims }]): [string, Value] => [
    `from:${name}`,
    { shape: dims, dtype: "float32" },
  ]);
  const outputs = Object.keys(tensors).map((name, at): [string, Value] => [`to:${name}`, inputs[at][1]]);
  const session = await runtime.openProbe(encodeModel({ name: "download", inputs, outputs }));
  try {
    const feeds = Object.fromEntries(Object.entries(tensors).map(([name, tensor]) => [`from:${name}`, tensor]));
    const results = await session.run(feeds);
    return mapValues(tensors, (_, name) => results[`to:${name}`].data as Float32Array);
  } finally {
    await session.release();
  }
}
