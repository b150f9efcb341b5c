import type { Backend } from "@rrnn/core";
import { adapterOf } from "./adapters";
import type { BackendName, GpuName } from "./names";
import { checkProbe, probe } from "./probe";
import { startGpu, startWasm } from "./start";

/** WebGL is tried only if WebGPU does not win, as both are the same GPU. */
const GPUS: GpuName[] = ["webgpu", "webgl"];
const TIMED_RUNS = 4;

/** The backends to try, best first. A named one comes alone, or fails. Otherwise WASM is always the last. */
export async function* chooseBackends(name: BackendName | undefined, wasmUrl: string): AsyncGenerator<Backend> {
  const wasm = await startWasm(wasmUrl);
  if (name === "webgl" || name === "webgpu") {
    const gpu = await startGpu(name);
    checkProbe(name, await probe(gpu, 1), await probe(wasm, 1));
    return yield gpu;
  }
  const ifFaster = async (candidate: GpuName): Promise<Backend | undefined> => {
    if ((await adapterOf(candidate)) !== "hardware") return undefined;
    const gpu = await startGpu(candidate);
    const [found, reference] = [await probe(gpu, TIMED_RUNS), await probe(wasm, TIMED_RUNS)];
    checkProbe(candidate, found, reference);
    return found.ms < reference.ms ? gpu : undefined;
  };
  for (const candidate of name ? [] : GPUS) {
    const gpu = await ifFaster(candidate).catch(() => undefined);
    if (gpu) yield gpu;
  }
  yield wasm;
}
