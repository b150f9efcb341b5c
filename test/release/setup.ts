// Packs every package once, into a folder outside the checkout.

import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";
import { listWorkspaces, type Packed, pack } from "../../scripts/release/workspaces";

declare module "vitest" {
  interface ProvidedContext {
    scratch: string;
    packed: Packed[];
  }
}

export default function setUp({ provide }: TestProject): () => void {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "rrnn-release-")));
  provide("scratch", scratch);
  provide("packed", pack(listWorkspaces(), scratch));
  return () => {
    if (process.env.RRNN_KEEP) console.log(`The installs are in ${scratch}`);
    else rmSync(scratch, { recursive: true, force: true });
  };
}
