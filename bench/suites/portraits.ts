import { compare, contenders, type Photos, sampleOf } from "../photos/one-at-a-time";
import type { Suite } from "../support/suite";

function portraits(count: number, warmUps: number): Photos {
  const files = sampleOf("lfw", count + warmUps);
  return { warmUp: files.slice(0, warmUps), files: files.slice(warmUps) };
}

export const suite: Suite = {
  contenders,
  rows: async (bench) => [
    ...(await compare(bench, "50 portraits of 250 px", portraits(50, 8), "tfjs-node")),
    ...(await compare(bench, "12 portraits of 250 px", portraits(12, 3), "WASM")),
  ],
};
