import { isRrnnError, toErrorInfo } from "@rrnn/core/errors";
import type { Command } from "commander";
import type { GlobalFlags } from "./options";
import { Run } from "./run";

/** A shell reports a process that a signal ended as 128 plus the signal's number. */
export const EXIT = { ok: 0, failed: 1, wrongCall: 2, interrupted: 130, closedPipe: 141, terminated: 143 } as const;

/** Carries a status other than 0 out through commander. Its cause has been printed. */
export class CommandEnd extends Error {
  constructor(readonly status: number) {
    super(`Exit status ${status}`);
  }
}

/** Aborts with the exit status as the reason. A second Ctrl-C finds no listener, and so ends the process at once. */
function watchForStop(): { signal: AbortSignal; unwatch(): void } {
  const controller = new AbortController();
  const interrupt = (): void => controller.abort(EXIT.interrupted);
  const terminate = (): void => controller.abort(EXIT.terminated);
  process.once("SIGINT", interrupt).once("SIGTERM", terminate);
  // These two stay, as the last write can fail after the command has ended.
  process.stderr.on("error", () => {});
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (controller.signal.aborted) return;
    if (error.code === "EPIPE") return controller.abort(EXIT.closedPipe);
    process.stderr.write(`error: Cannot write the output: ${error.message}\n`);
    controller.abort(EXIT.failed);
  });
  return { signal: controller.signal, unwatch: () => process.off("SIGINT", interrupt).off("SIGTERM", terminate) };
}

function report(run: Run, error: unknown): number {
  const { code, message } = toErrorInfo(error);
  const isFault = !isRrnnError(error) && error instanceof Error;
  run.note(`error: ${isFault ? error.stack : message} [${code}]`);
  return code === "INVALID_ARGUMENT" ? EXIT.wrongCall : EXIT.failed;
}

/**
 * Wraps the body of a command for commander's `.action()`. The body gets the run, then the command's arguments, then
 * its options, global ones included. If it throws, the status is 2 for INVALID_ARGUMENT and 1 for anything else.
 */
export function action<Parameters extends unknown[]>(
  body: (run: Run, ...parameters: Parameters) => Promise<void>,
): (this: Command) => Promise<void> {
  return async function () {
    const options = this.optsWithGlobals<GlobalFlags>();
    const { signal, unwatch } = watchForStop();
    const run = new Run(options.json === true, signal);
    let status: number = EXIT.ok;
    const onError = (error: unknown): void => {
      if (!(signal.aborted && isRrnnError(error, "ABORTED"))) status = report(run, error);
    };
    await body(run, ...([...this.processedArgs, options] as Parameters)).catch(onError);
    await run.close().catch(onError);
    // Lets a failed last write surface.
    await new Promise((resolve) => process.stdout.write("", resolve));
    await new Promise(setImmediate);
    unwatch();
    if (signal.aborted) status = signal.reason;
    else if (run.failed) status ||= EXIT.failed;
    if (status !== EXIT.ok) throw new CommandEnd(status);
  };
}
