// Loads assembly/kernels.ts, which documents these functions.

import { decodeKernel } from "@rrnn/core/internal";

/** The compiled kernels in base64. The build fills them in. */
declare const PLAIN_KERNELS: string;
declare const RELAXED_KERNELS: string;

export type Kernels = Record<keyof typeof BLOCK_WIDTHS | "maxPool", (...addressesAndSizes: number[]) => void>;

export const SPARE_PIXELS = 5;
export const CHUNK = 60;
export const BLOCK_WIDTHS = { convolve: 8, convolveSparse: 16, depthwise: 4, depthwiseRow: 4 };

let compiled: Promise<WebAssembly.Module> | undefined;

export async function loadKernels(memory: WebAssembly.Memory): Promise<Kernels> {
  // Relaxed SIMD has the fused multiply-add.
  compiled ??= WebAssembly.compile(decodeKernel(RELAXED_KERNELS, PLAIN_KERNELS));
  const { exports } = await WebAssembly.instantiate(await compiled, { env: { memory } });
  return exports as unknown as Kernels;
}
