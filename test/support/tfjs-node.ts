// Finds the tfjs-node and tfjs-node-gpu that scripts/setup-tfjs-node.sh builds.

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

export const NO_TFJS_NODE = "tfjs-node (run scripts/setup-tfjs-node.sh)";

/** Variables for a child process that can then `require` (not `import`) both packages. Undefined if they are not built. */
export function tfjsNodeEnv(): Record<string, string> | undefined {
  const tools = process.env.RRNN_TOOLS ?? join(homedir(), ".cache", "rrnn");
  if (!existsSync(join(tools, "tfjs-node", "built"))) return undefined;
  return {
    NODE_PATH: join(tools, "tfjs-node", "node_modules"),
    // libtensorflow needs a newer one than Node would load first.
    LD_PRELOAD: join(tools, "tf", "lib", "libstdc++.so.6"),
    TF_CPP_MIN_LOG_LEVEL: "2",
  };
}
