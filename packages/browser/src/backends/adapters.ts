// Asks the browser what would run WebGL and WebGPU, without loading tfjs for either.

import type { GpuName } from "./names";

export type Adapter = "hardware" | "software" | "none";

const SOFTWARE = /swiftshader|llvmpipe|lavapipe|softpipe|software|basic render|warp\b/i;

function webglAdapter(): Adapter {
  const gl = new OffscreenCanvas(1, 1).getContext("webgl2");
  if (!gl) return "none";
  const details = gl.getExtension("WEBGL_debug_renderer_info");
  const renderer: string = gl.getParameter(details?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER);
  gl.getExtension("WEBGL_lose_context")?.loseContext();
  return SOFTWARE.test(renderer) ? "software" : "hardware";
}

/** The parts of WebGPU that are read here. */
interface Gpu {
  requestAdapter(options: object): Promise<{
    info?: { vendor: string; architecture: string; description: string; isFallbackAdapter?: boolean };
  } | null>;
}

async function webgpuAdapter(): Promise<Adapter> {
  const adapter = await (navigator as { gpu?: Gpu }).gpu?.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) return "none";
  const { vendor, architecture, description, isFallbackAdapter } = adapter.info ?? {};
  return isFallbackAdapter || SOFTWARE.test(`${vendor} ${architecture} ${description}`) ? "software" : "hardware";
}

export async function adapterOf(name: GpuName): Promise<Adapter> {
  return name === "webgl" ? webglAdapter() : webgpuAdapter();
}

export async function hasHardwareGpu(): Promise<boolean> {
  const isHardware = async (name: GpuName): Promise<boolean> =>
    (await adapterOf(name).catch(() => "none")) === "hardware";
  return (await isHardware("webgpu")) || isHardware("webgl");
}
