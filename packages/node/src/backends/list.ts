// Which backends work on this machine.

import { execFile } from "node:child_process";
import { createRequire } from "node:module";
import { promisify } from "node:util";
import { messageOf } from "@rrnn/core/errors";
import { BACKEND_NAMES, type BackendName, createBackend, providerOf } from "./create";

export interface BackendStatus {
  name: BackendName;
  available: boolean;
  /** What is missing, when it is not available. */
  reason?: string;
}

const TRY_PROVIDER = `
  const [entry, provider] = process.argv.slice(1);
  require(entry).createOnnxBackend({ provider }).catch((error) => process.stdout.write(error.message));`;

/** In a process of its own, as GPU drivers print to the terminal, and may crash or hang. */
async function whyNotOnGpu(name: BackendName): Promise<string | undefined> {
  const entry = createRequire(import.meta.url).resolve("@rrnn/backend-onnx");
  const call = ["-e", TRY_PROVIDER, entry, providerOf(name)];
  return promisify(execFile)(process.execPath, call, { timeout: 60_000 }).then(
    ({ stdout }) => stdout || undefined,
    ({ signal, code }) => `The ${name} backend crashed or hung while starting (${signal ?? code}).`,
  );
}

async function statusOf(name: BackendName): Promise<BackendStatus> {
  const trial = providerOf(name) === "cpu" ? createBackend(name).then(() => undefined) : whyNotOnGpu(name);
  const reason = await trial.catch(messageOf);
  return reason === undefined ? { name, available: true } : { name, available: false, reason };
}

/** Starts each backend to see whether it works. */
export function listBackends(): Promise<BackendStatus[]> {
  return Promise.all(BACKEND_NAMES.map(statusOf));
}
