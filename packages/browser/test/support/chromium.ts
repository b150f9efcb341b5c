// A real Chromium and a static server on loopback, for the tests and the benchmark.

import { readFileSync, statSync } from "node:fs";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { type Browser, chromium } from "playwright-core";
import { findProgram } from "../../../../test/support/programs";

export const NO_CHROMIUM = "Chromium (as `chromium` on the PATH, or named by RRNN_CHROMIUM)";

export const chromiumPath: string | undefined = process.env.RRNN_CHROMIUM ?? findProgram("chromium");

/** WebGL and WebGPU on SwiftShader, so that they run without a GPU. */
export const SOFTWARE_GPU = [
  "--use-angle=swiftshader",
  "--enable-unsafe-swiftshader",
  "--enable-unsafe-webgpu",
  "--use-webgpu-adapter=swiftshader",
];

export const fakeCamera = (y4mFile: string): string[] => [
  "--use-fake-ui-for-media-stream",
  "--use-fake-device-for-media-stream",
  `--use-file-for-fake-video-capture=${y4mFile}`,
];

/** The drivers turn off background networking. No name but loopback's resolves, so nothing can come from a CDN. */
export const OFFLINE = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];

export function launchChromium(args: string[] = []): Promise<Browser> {
  return chromium.launch({ executablePath: chromiumPath, args: [...OFFLINE, ...args] });
}

const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".wasm": "application/wasm",
};

export interface Site {
  url: string;
  /** The size of each file sent so far, by path. */
  sent: Map<string, number>;
  /** Answers in place of the file, where it returns something. */
  intercept?(path: string, body: Buffer, response: ServerResponse): unknown;
  close(): void;
}

/** `folders` maps the start of a path to where its files are. The first that fits is used. */
export async function serve(folders: Record<string, string>): Promise<Site> {
  const server = createServer((request, response) => {
    const path = new URL(request.url ?? "/", site.url).pathname.replace(/\/$/, "/index.html");
    const prefix = Object.keys(folders).find((start) => path.startsWith(start));
    const file = prefix && join(folders[prefix], path.slice(prefix.length));
    if (!file || !statSync(file, { throwIfNoEntry: false })?.isFile()) return void response.writeHead(404).end();
    const body = readFileSync(file);
    response.setHeader("content-type", TYPES[extname(file)] ?? "application/octet-stream");
    if (site.intercept?.(path, body, response)) return;
    site.sent.set(path, body.length);
    response.end(body);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const site: Site = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    sent: new Map(),
    close: () => server.close().closeAllConnections(),
  };
  return site;
}

/** Builds the page in `root` as an app would: with Vite, and no configuration. */
export async function buildWithVite(root: string, outDir: string): Promise<void> {
  const { build } = await import("vite");
  await build({ root, configFile: false, logLevel: "error", build: { outDir, emptyOutDir: true } });
}
