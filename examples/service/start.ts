// Runs the service in a process of its own, for the load script, the benchmark and the test.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export interface Answer {
  status: number;
  name?: string | null;
}

export interface RunningService {
  pid?: number;
  post(path: string, photo: Uint8Array<ArrayBuffer>): Promise<Answer>;
  /** Gives the exit status. */
  stop(): Promise<number>;
}

export const startService = (...flags: string[]): Promise<RunningService> =>
  startServer("main.ts", "--port", "0", ...flags);

/** Runs a script that prints its address as its first line. */
export async function startServer(script: string, ...flags: string[]): Promise<RunningService> {
  const args = ["--import", "tsx", script, ...flags];
  const cwd = fileURLToPath(new URL(".", import.meta.url));
  const child = spawn(process.execPath, args, { cwd, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(child, "exit");
  const { value: url } = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
  if (!url) throw new Error("The service did not start.");
  return {
    pid: child.pid,
    async post(path, body) {
      const response = await fetch(url + path, { method: "POST", headers: { "content-type": "image/jpeg" }, body });
      return { ...(await response.json()), status: response.status };
    },
    async stop() {
      child.kill();
      return (await exited)[0];
    },
  };
}
