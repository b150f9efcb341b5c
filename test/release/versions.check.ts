import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { PARTY, run, sharedApp } from "./support";

/** conda-forge's build, kept under RRNN_TOOLS. */
async function findNode(major: number): Promise<string> {
  if (process.version.startsWith(`v${major}.`)) return process.execPath;
  const prefix = join(process.env.RRNN_TOOLS ?? join(homedir(), ".cache", "rrnn"), `node-${major}`);
  const node = join(prefix, "bin", "node");
  const create = ["create", "--yes", "--prefix", prefix, "--override-channels", "-c", "conda-forge"];
  if (!existsSync(node)) await run(homedir(), "micromamba", ...create, `nodejs=${major}`);
  return node;
}

describe.each([20, 24])("on Node %i", (major) => {
  it("names the people from ESM, CJS and worker threads, on both backends, and passes doctor", async () => {
    const [app, node] = [await sharedApp(), await findNode(major)];
    const print = async (...args: string[]) => JSON.parse((await run(app, node, ...args)).stdout);
    expect(await print("esm.mjs")).toEqual(PARTY);
    expect(await print("cjs.cjs", "wasm")).toEqual(PARTY);
    expect(await print("threads.mjs")).toEqual([PARTY, PARTY, PARTY]);
    const { ok, checks } = await print("node_modules/.bin/rrnn", "doctor", "--json");
    expect(ok).toBe(true);
    expect(checks[0].detail).toContain(`Node v${major}.`);
  });
});
