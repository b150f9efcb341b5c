import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { type Bench, type Figures, missing } from "./suite";

const CHILD = fileURLToPath(new URL("child.ts", import.meta.url));
/** A contender that hangs must not hold up the rest. The longest task is to draw and fill the galleries. */
const LIMITS = { timeout: 15 * 60_000, maxBuffer: 2 ** 28 };

/** A crash is stated in the table like a missing peer, but it also fails the run. */
export function reportFailure(what: string, detail: unknown): string {
  console.error(`${what} failed:\n`, detail);
  process.exitCode = 1;
  return "failed";
}

async function command(program: string, args: string[], env?: NodeJS.ProcessEnv, statuses = [0]): Promise<Figures> {
  const start = performance.now();
  const child = spawnSync(program, args, { env: { ...process.env, ...env }, encoding: "utf8", ...LIMITS });
  const wallMs = performance.now() - start;
  if ((child.error as NodeJS.ErrnoException | undefined)?.code === "ENOENT") return missing(`no ${program}`);
  if (!statuses.includes(child.status ?? -1) || (child.status !== 0 && child.stdout === "")) {
    const what = [program, ...args].join(" ").slice(0, 300);
    return missing(reportFailure(what, child.error ?? `${child.signal ?? ""}${child.stderr.slice(-2000)}`));
  }
  const lastLine = child.stdout.trimEnd().split("\n").at(-1) ?? "";
  const lines = child.stdout.split("\n").length - 1;
  const figures = { ...(lastLine.startsWith("{") ? JSON.parse(lastLine) : {}), wallMs, lines };
  if (figures.missing) return missing(figures.missing);
  return (name) => figures[name] ?? reportFailure(`Reading "${name}"`, lastLine.slice(0, 300));
}

export function createBench(suiteUrl: string, scratch: string): Bench {
  return {
    scratch,
    command,
    measure: (contender, input, env) =>
      command(process.execPath, ["--import", "tsx", CHILD, suiteUrl, contender, JSON.stringify(input ?? null)], env),
  };
}
