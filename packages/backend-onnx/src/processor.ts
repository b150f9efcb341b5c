import { readFile } from "node:fs/promises";
import { cpus } from "node:os";

let described: Promise<string> | undefined;

/** Names the instruction sets, which decide a graph's layout and its rounding. Virtual machines with different ones can share a model name. */
export function describeProcessor(): Promise<string> {
  described ??= readFile("/proc/cpuinfo", "utf8")
    .catch(() => "")
    .then((details) => `${process.arch} ${details.match(/^(flags|Features)\s*:.*/m)?.[0] ?? cpus()[0]?.model}`);
  return described;
}
