import type { Backend } from "@rrnn/core";
import { check, is } from "@rrnn/core/internal";
import { requireBrowser } from "../environment";
import { wasmUrl } from "../files";
import { BACKEND_NAMES, type BackendName } from "./names";

/**
 * A backend on the calling thread, for training or for your own models. With no name: the fastest that works.
 *
 * It loads tfjs into the page, and leaves the app's active tfjs backend as it is. It sets tfjs's `.wasm` paths and the
 * flags `WASM_HAS_MULTITHREAD_SUPPORT` and `WEBGL_USE_SHAPES_UNIFORMS`, unless the app has started that backend.
 */
export async function createBackend(name?: BackendName): Promise<Backend> {
  check("backend", name, is.optional(is.oneOf(BACKEND_NAMES)));
  requireBrowser("createBackend");
  const { chooseBackends } = await import("./choose");
  return (await chooseBackends(name, wasmUrl()).next()).value;
}
