import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

export const RRNN_BIN = fileURLToPath(new URL("../../packages/cli/bin/rrnn.js", import.meta.url));

/** Runs the built command. `lines()` parses stdout, and so fails if any line of it is not JSON. */
export async function rrnn(args: string[], cwd?: string) {
  const child = spawn(process.execPath, [RRNN_BIN, ...args], { cwd });
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  const lines = () => (stdout.match(/.*\n/g) ?? []).map((line) => JSON.parse(line));
  return { status, stdout, stderr, lines };
}
