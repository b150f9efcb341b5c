// Stand-ins for tfjs kernels that are slow, wrong or incomplete. They are in place only while our code runs.

import * as tf from "@tensorflow/tfjs-core";

export type KernelRepair = (call: Parameters<tf.KernelFunc>[0], original: tf.KernelFunc) => ReturnType<tf.KernelFunc>;

function replaceKernel(config: tf.KernelConfig): void {
  tf.unregisterKernel(config.kernelName, config.backendName);
  tf.registerKernel(config);
}

export function withRepairedKernels<T>(backend: string, repairs: Record<string, KernelRepair>, work: () => T): T {
  const originals = Object.keys(repairs).flatMap((name) => tf.getKernel(name, backend) ?? []);
  for (const config of originals) {
    replaceKernel({ ...config, kernelFunc: (call) => repairs[config.kernelName](call, config.kernelFunc) });
  }
  try {
    return work();
  } finally {
    originals.forEach(replaceKernel);
  }
}
