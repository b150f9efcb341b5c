import type { Backend } from "@rrnn/core";
import { requireBrowser } from "../environment";
import { wasmUrl } from "../files";
import { type BackendName, checkBackendName } from "./names";

/** A backend on the calling thread, for training or for your own models. With no name: the fastest that works. */
export async function createBackend(name?: BackendName): Promise<Backend> {
  checkBackendName(name);
  requireBrowser("createBackend");
  const { chooseBackends } = await import("./choose");
  return (await chooseBackends(name, wasmUrl()).next()).value;
}
