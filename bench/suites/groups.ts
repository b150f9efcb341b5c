import { compare, contenders, sampleOf } from "../photos/one-at-a-time";
import type { Suite } from "../support/suite";

export const suite: Suite = {
  contenders,
  async rows(bench) {
    const files = sampleOf("groups", 4);
    const size = "4 group photos of 500 px";
    return [
      ...(await compare(bench, size, { warmUp: files, files }, "tfjs-node")),
      ...(await compare(bench, size, { warmUp: files.slice(0, 1), files }, "WASM")),
    ];
  },
};
