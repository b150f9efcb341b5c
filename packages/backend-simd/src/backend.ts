import type { Backend, Computation, Program } from "@rrnn/core";
import { checkComputation, checkInputs, closedError } from "@rrnn/core/backend-kit";
import { mapValues, sizeOf } from "@rrnn/core/internal";
import { fuse, inOrder, type Node } from "./graph";
import { type Kernels, loadKernels } from "./kernels";
import { Layout, type Placed, placeNodes } from "./layout";
import { record } from "./record";
import { createStep, type Step } from "./steps";

interface Plan {
  memory: WebAssembly.Memory;
  steps: Step[];
  outputs: Record<string, Placed>;
}

function planOf(outputs: Record<string, Node>): Plan {
  const ends = Object.values(outputs);
  fuse(ends);
  const layout = new Layout();
  const places = placeNodes(ends, layout);
  const place = (node: Node): Placed => places.get(node) as Placed;
  const steps = inOrder(ends).map((node) => createStep(node, place, layout));
  return { memory: layout.createMemory(), steps, outputs: mapValues(outputs, place) };
}

async function start({ name, inputs }: Computation, { memory, steps, outputs }: Plan): Promise<Program> {
  let loaded: [Float32Array, Kernels] | undefined = [new Float32Array(memory.buffer), await loadKernels(memory)];
  return {
    async run(values) {
      if (!loaded) throw closedError(`The program ${name}`);
      checkInputs({ name, inputs }, values);
      const [floats, kernels] = loaded;
      for (const step of steps) step(floats, kernels, values);
      return mapValues(outputs, ({ start, size }) => ({
        shape: [1, ...size],
        data: floats.slice(start, start + sizeOf(size)),
      }));
    },
    async dispose() {
      loaded = undefined;
    },
  };
}

/**
 * Runs convolutional networks on single images with fused SIMD kernels, and leaves every other computation, such as
 * training, to `backend`. Its name and its states stay those of `backend`.
 */
export function withSimdKernels(backend: Backend): Backend {
  return {
    ...backend,
    async compile(computation) {
      checkComputation(computation, new Map());
      const outputs = record(computation);
      return outputs ? start(computation, planOf(outputs)) : backend.compile(computation);
    },
  };
}
