// Stand-ins for parts of the tfjs WASM backend that are slow or wrong. They are in place only while our code runs.

import * as tf from "@tensorflow/tfjs-core";
import { RrnnError } from "../errors";

type Repair = (call: Parameters<tf.KernelFunc>[0], original: tf.KernelFunc) => ReturnType<tf.KernelFunc>;

interface Heap {
  _malloc(bytes: number): number;
  _free(address: number): void;
}

function flip(matrices: tf.Tensor): tf.Tensor {
  const order = matrices.shape.map((_, axis) => axis);
  order.push(...order.splice(-2).reverse());
  return tf.transpose(matrices, order);
}

/** With a transpose flag the product is about 14 times slower, and the fused one gives wrong numbers. */
const withoutFlags: Repair = (call, original) => {
  const { a, b } = call.inputs as Record<string, tf.Tensor>;
  const { transposeA, transposeB } = call.attrs ?? {};
  if (!transposeA && !transposeB) return original(call);
  const left = transposeA ? flip(a) : a;
  const right = transposeB ? flip(b) : b;
  const product = original({
    backend: call.backend,
    inputs: { ...call.inputs, a: left, b: right },
    attrs: { ...call.attrs, transposeA: false, transposeB: false },
  });
  if (transposeA) left.dispose();
  if (transposeB) right.dispose();
  return product;
};

const REPAIRS: Record<string, Repair> = {
  BatchMatMul: (call, original) => {
    const { a, b } = call.inputs as Record<string, tf.Tensor>;
    const { transposeA, transposeB } = call.attrs ?? {};
    // A B' = (B A')', which leaves a large weight matrix where it lies.
    if (transposeB && !transposeA && b.size > 2 * a.size) return tf.tidy(() => flip(tf.matMul(b, flip(a))));
    return withoutFlags(call, original);
  },
  _FusedMatMul: withoutFlags,
  // Autodiff clones every tensor that it saves, and the original copies the values.
  Identity: ({ inputs, backend }) => {
    const { dataId, shape, dtype } = inputs.x as tf.TensorInfo;
    (backend as tf.KernelBackend).incRef(dataId);
    return { dataId, shape, dtype };
  },
};

function replaceKernel(config: tf.KernelConfig): void {
  tf.unregisterKernel(config.kernelName, config.backendName);
  tf.registerKernel(config);
}

/** tfjs does not check its allocations, and would write a tensor over the start of a full heap. */
function checked(allocate: Heap["_malloc"]): Heap["_malloc"] {
  return (bytes) => {
    const address = bytes < 2 ** 32 ? allocate(bytes) : 0;
    if (address !== 0) return address;
    const found = `The wasm backend has 4 GB at most, and no room for ${Math.ceil(bytes / 1e6)} MB more.`;
    throw new RrnnError("LIMIT_EXCEEDED", `${found} Use a smaller batch or model, or another backend.`);
  };
}

export function withRepairedWasm<T>(instance: tf.KernelBackend, work: () => T): T {
  const heap = (instance as unknown as { wasm: Heap }).wasm;
  // Emscripten's function replaces itself on its first call.
  heap._free(heap._malloc(1));
  const allocate = heap._malloc;
  heap._malloc = checked(allocate);
  const originals = Object.keys(REPAIRS).flatMap((name) => tf.getKernel(name, "wasm") ?? []);
  for (const config of originals) {
    replaceKernel({ ...config, kernelFunc: (call) => REPAIRS[config.kernelName](call, config.kernelFunc) });
  }
  try {
    return work();
  } finally {
    originals.forEach(replaceKernel);
    heap._malloc = allocate;
  }
}
