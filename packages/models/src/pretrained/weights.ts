// Reads the files that a manifest names, with a check.

import type { Backend } from "@rrnn/core";
import { isRrnnError, messageOf, RrnnError } from "@rrnn/core/errors";
import { namingFile } from "../manifest/reading";
import { urlOf } from "../manifest/resolve";
import type { FittedFile, Manifest, NetworkSpec } from "../manifest/types";
import type { WeightName } from "../urls";
import { createNetwork, type Network } from "./network";
import { parseNetworkFile } from "./network-file";

/** Which model to load, where it runs, and how this platform reads a file. */
export interface ModelSource {
  backend: Backend;
  read(file: URL): Promise<Uint8Array>;
  /** Where this package's files are, if not where `weightUrls` says. */
  urls?: Record<WeightName, URL | string>;
  /** One of `MODELS`, or what `resolveModel` gave. Default: `DEFAULT_MODEL`. */
  model?: Manifest;
  /** Wraps each network as it is loaded. The engine lets idle workers make some of its runs that way. */
  share?(id: string, network: Network): Network;
}

export async function sha256(content: Uint8Array | string): Promise<string> {
  const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
  const digest = await crypto.subtle.digest("SHA-256", bytes as Uint8Array<ArrayBuffer>);
  return Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export function readFile(file: string, { read, urls }: ModelSource): Promise<Uint8Array> {
  const url = urlOf(file, urls);
  return read(url).catch((cause: unknown) => {
    if (isRrnnError(cause)) throw cause;
    throw new RrnnError("MODEL_UNAVAILABLE", `${url} could not be read (${messageOf(cause)}).`, { cause });
  });
}

/** Hands the file's bytes to `load`, and names the file in any complaint about them. */
export async function loadFile<T>(
  { file }: FittedFile,
  source: ModelSource,
  load: (bytes: Uint8Array) => T | Promise<T>,
): Promise<T> {
  const bytes = await readFile(file, source);
  return namingFile(urlOf(file, source.urls), () => load(bytes));
}

async function checkBytes(bytes: Uint8Array, expected: NetworkSpec): Promise<void> {
  const advice = "It was cut short or replaced: install it again, or check what serves it.";
  if (bytes.length !== expected.bytes) {
    throw new RrnnError("MODEL_DAMAGED", `It has ${bytes.length} bytes, not ${expected.bytes}. ${advice}`);
  }
  // Browsers have no hashing on pages served over plain HTTP, where the length has to do.
  if (globalThis.crypto?.subtle && (await sha256(bytes)) !== expected.sha256) {
    throw new RrnnError("MODEL_DAMAGED", `It does not have the expected SHA-256. ${advice}`);
  }
}

/** The build fills it in. */
declare const SOURCE_HASH: string;

/** `outputs` are the ones that the caller will read. */
export function loadNetwork(spec: NetworkSpec, outputs: readonly string[], source: ModelSource): Promise<Network> {
  return loadFile(spec, source, async (bytes) => {
    await checkBytes(bytes, spec);
    const file = parseNetworkFile(bytes);
    const missing = outputs.find((output) => !Object.hasOwn(file.outputs, output));
    if (missing) {
      throw new RrnnError(
        "MODEL_MISMATCH",
        `It has no output "${missing}", only ${Object.keys(file.outputs).join(", ")}.`,
      );
    }
    // Pixels are converted before the graph, so the weights and this code are all that shape it.
    const key = `${SOURCE_HASH} ${spec.sha256}`;
    const network = createNetwork({ name: spec.file.replace(/.*[:/]/, ""), key }, file, spec.pixels, source.backend);
    return source.share?.(JSON.stringify([spec.sha256, spec.pixels]), network) ?? network;
  });
}
