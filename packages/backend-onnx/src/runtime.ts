// Opens ONNX Runtime's sessions on one execution provider.

import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { messageOf, RrnnError } from "@rrnn/core/errors";
import { is } from "@rrnn/core/internal";
import type * as ort from "onnxruntime-node";
import { encodeModel } from "./graph/encode";
import { map, type Value } from "./graph/value";
import { importRuntime } from "./library";

/** What each provider needs. */
const NEEDS = {
  cpu: "",
  cuda: "Linux x64, an NVIDIA driver, CUDA 13, cuDNN 9, and the files that the install script of onnxruntime-node downloads",
  webgpu: "a GPU with a Vulkan, Metal or Direct3D 12 driver",
  coreml: "macOS",
  dml: "Windows and a GPU with DirectX 12",
};

const LINUX_GPUS = ["/dev/dri", "/dev/nvidiactl", "/dev/dxg"];
/** Core ML may compute in half floats. A failing driver gives zeros or noise, and no error. */
const PROBE_TOLERANCE = 0.005;

/** The hardware that ONNX Runtime computes on. */
export type OnnxProvider = keyof typeof NEEDS;

export interface RuntimeOptions {
  /** How many threads one run uses. Default: one a core. */
  threads?: number;
  /** Default: "cpu". One that does not work on this machine is an error. */
  provider?: OnnxProvider;
  /** Lets "webgpu" run on a software adapter, which is slow but good for tests. */
  allowCpu?: boolean;
  /** Whether layers that bear it are computed in 8 bits, on a CPU that does so without error. Default: true. */
  eightBit?: boolean;
  /** A folder that gets each program's optimized graph and, when it is disposed, the time of every operator. */
  profile?: string;
}

export const RUNTIME_OPTIONS: is.Options<RuntimeOptions> = {
  threads: is.count,
  provider: is.oneOf(Object.keys(NEEDS)),
  allowCpu: is.flag,
  eightBit: is.flag,
  profile: is.text,
};

export type Session = ort.InferenceSession;

export class Runtime {
  private opened = 0;

  private constructor(
    readonly library: typeof ort,
    readonly provider: OnnxProvider,
    readonly eightBit: boolean,
    private readonly threads: number,
    private readonly profile: string | undefined,
  ) {}

  static async start(options: RuntimeOptions): Promise<Runtime> {
    const { threads = availableParallelism(), provider = "cpu", eightBit = true, profile } = options;
    const runtime = new Runtime(await importRuntime(), provider, eightBit, threads, profile);
    if (provider !== "cpu") await runtime.checkProvider(options.allowCpu ?? false);
    return runtime;
  }

  get name(): string {
    return this.provider === "cpu" ? "onnx" : `onnx-${this.provider}`;
  }

  /** A session for a small check: it is not profiled, and starts no threads. */
  openProbe(model: Uint8Array, extra: Record<string, unknown> = {}): Promise<Session> {
    const options = { executionProviders: [this.provider], intraOpNumThreads: 1, logSeverityLevel: 4 as const, extra };
    return this.library.InferenceSession.create(model, options);
  }

  /** The outputs named in `kept` stay on the GPU, where the provider can do that. */
  async open(
    model: Uint8Array,
    name: string,
    { saveAt, kept = [] }: { saveAt?: string; kept?: string[] } = {},
  ): Promise<Session> {
    const saving = saveAt === undefined ? await this.profiling(name) : { optimizedModelFilePath: saveAt };
    const preferredOutputLocation = Object.fromEntries(kept.map((port) => [port, "gpu-buffer" as const]));
    const keeping = this.provider === "webgpu" && kept.length > 0 && { preferredOutputLocation };
    return this.create(model, { graphOptimizationLevel: "all", ...saving, ...keeping });
  }

  openOptimised(model: Uint8Array): Promise<Session> {
    return this.create(model, { graphOptimizationLevel: "disabled" });
  }

  private create(model: Uint8Array, options: ort.InferenceSession.SessionOptions): Promise<Session> {
    return this.library.InferenceSession.create(model, {
      executionProviders: [this.provider],
      intraOpNumThreads: this.threads,
      // Failures are thrown, so there is no need to print them too.
      logSeverityLevel: 4,
      // Threads would otherwise spin after a run, on cores that other sessions and workers need.
      extra: { session: { force_spinning_stop: "1" } },
      ...(this.provider === "dml" && { enableMemPattern: false }),
      ...options,
    });
  }

  async close(session: Session): Promise<void> {
    if (this.profile !== undefined) session.endProfiling();
    await session.release();
  }

  private async profiling(name: string): Promise<ort.InferenceSession.SessionOptions> {
    if (this.profile === undefined) return {};
    const prefix = join(this.profile, `${name.replace(/\W+/g, "-")}-${++this.opened}`);
    await mkdir(this.profile, { recursive: true });
    return { enableProfiling: true, profileFilePrefix: prefix, optimizedModelFilePath: `${prefix}.onnx` };
  }

  /** Runs one operator with the CPU forbidden, as ONNX Runtime would otherwise fall back to it without a word. */
  private async checkProvider(allowCpu: boolean): Promise<void> {
    const refuse = (reason: string, cause?: unknown): RrnnError =>
      new RrnnError("BACKEND_UNAVAILABLE", `The ${this.name} backend needs ${NEEDS[this.provider]}. ${reason}`, {
        cause,
      });
    if (!this.library.listSupportedBackends().some(({ name }) => name === this.provider)) {
      throw refuse(`ONNX Runtime for ${process.platform} ${process.arch} does not have it.`);
    }
    if (this.provider === "webgpu" && !allowCpu && process.platform === "linux" && !LINUX_GPUS.some(existsSync)) {
      // WebGPU would take a software adapter, and ONNX Runtime does not tell which it took.
      throw refuse(`This machine has no GPU device (${LINUX_GPUS.join(", ")}).`);
    }
    const x: Value = { shape: [1, 4], dtype: "float32" };
    const model = encodeModel({ name: "probe", inputs: [["x", x]], outputs: [["y", map("Sigmoid", x)]] });
    const inputs = Float32Array.of(-2, -0.5, 1, 3);
    let session: Session | undefined;
    let outputs: Float32Array;
    try {
      session = await this.openProbe(model, { session: { disable_cpu_ep_fallback: "1" } });
      outputs = (await session.run({ x: new this.library.Tensor(inputs, x.shape) })).y.data as Float32Array;
    } catch (cause) {
      throw refuse(`ONNX Runtime says: ${runtimeMessage(cause)}`, cause);
    } finally {
      await session?.release();
    }
    if (inputs.every((input, at) => Math.abs(outputs[at] - 1 / (1 + Math.exp(-input))) < PROBE_TOLERANCE)) return;
    throw refuse("It starts, but gives wrong results. Update the GPU's driver.");
  }
}

/** The runtime's message on one line, without the C++ files and signatures in it. */
export function runtimeMessage(error: unknown): string {
  return messageOf(error)
    .replace(/\S+\.(?:cc|cpp|h):\d+ .*?\)(?:::<lambda\(.*?\)>)?(?: const)?(?: \[with [^\]]*\])? /g, "")
    .replace(/\s+/g, " ")
    .trim();
}
