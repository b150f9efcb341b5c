// Loads assembly/kernels.ts, which documents these functions.

/** The compiled kernels in base64. The build fills them in. */
declare const PLAIN_KERNELS: string;
declare const RELAXED_KERNELS: string;

export type Kernels = Record<keyof typeof BLOCK_WIDTHS | "maxPool", (...addressesAndSizes: number[]) => void>;

export const SPARE_PIXELS = 5;
export const CHUNK = 60;
export const BLOCK_WIDTHS = { convolve: 8, convolveSparse: 16, depthwise: 4, depthwiseRow: 4 };

let compiled: Promise<WebAssembly.Module> | undefined;

function compile(): Promise<WebAssembly.Module> {
  const [relaxed, plain] = [RELAXED_KERNELS, PLAIN_KERNELS].map((text) =>
    Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)),
  );
  // Relaxed SIMD has the fused multiply-add. Not every engine has relaxed SIMD.
  return WebAssembly.compile(WebAssembly.validate(relaxed) ? relaxed : plain);
}

export async function loadKernels(memory: WebAssembly.Memory): Promise<Kernels> {
  compiled ??= compile();
  const { exports } = await WebAssembly.instantiate(await compiled, { env: { memory } });
  return exports as unknown as Kernels;
}
