// The page fetches a model's files, so that they arrive while a worker starts, and once for all the workers.

import { type ErrorInfo, RrnnError, toErrorInfo } from "@rrnn/core/errors";
import { filesOf, urlOf } from "@rrnn/models/internal-manifest";
import { fetchFile } from "../files";
import type { Setup } from "./options";

export type ReadFile = (url: URL | string) => Promise<Uint8Array>;

/** Whoever reads a file reports its failure. */
export function startDownloads({ model, detector, embedder, urls }: Setup): ReadFile {
  const files = new Map<string, Promise<Uint8Array>>();
  const read: ReadFile = (url) => {
    const file = files.get(String(url)) ?? fetchFile(url);
    files.set(String(url), file);
    return file;
  };
  if (!detector && !embedder) for (const file of filesOf(model)) read(urlOf(file, urls)).catch(() => {});
  return read;
}

/** For a worker. */
export function readFromPage(url: URL | string): Promise<Uint8Array> {
  const { port1, port2 } = new MessageChannel();
  self.postMessage({ wanted: String(url) }, { transfer: [port2] });
  return new Promise((resolve, reject) => {
    port1.onmessage = ({ data }: MessageEvent<Uint8Array | ErrorInfo>) => {
      port1.close();
      if ("code" in data) reject(new RrnnError(data.code, data.message));
      else resolve(data);
    };
  });
}

export function serveFiles(worker: Worker, read: ReadFile): void {
  worker.addEventListener("message", async ({ data, ports: [port] }) => {
    if (data.wanted) port.postMessage(await read(data.wanted).catch(toErrorInfo));
  });
}
