import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

/** The Python of a conda-forge environment under RRNN_TOOLS, made on first use. Undefined if it cannot be made. */
export function condaPython(name: string, packages: string[]): string | undefined {
  const prefix = join(process.env.RRNN_TOOLS ?? join(homedir(), ".cache", "rrnn"), name);
  const python = join(prefix, "bin", "python");
  if (!existsSync(python)) {
    const create = ["create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "-c", "conda-forge"];
    spawnSync("micromamba", [...create, ...packages], { stdio: ["ignore", 2, 2] });
  }
  return existsSync(python) ? python : undefined;
}
