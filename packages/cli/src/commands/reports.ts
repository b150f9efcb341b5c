// What the `eval` commands share: their options, and showing a report on the terminal and as a page.

import type { Report } from "@rrnn/experiments";
import type { FileFailure } from "@rrnn/node/internal";
import { type Command, InvalidArgumentError } from "commander";
import { type RecognizerFlags, withRecognizerOptions } from "../frame/options";
import type { Run } from "../frame/run";

export interface EvalFlags extends RecognizerFlags {
  report?: string;
  /** False with `--no-cache`. */
  cache: boolean;
}

/** Keeps a slip such as `--report pairs.txt` from overwriting a file of another kind. */
function pageName(file: string): string {
  if (/\.html?$/i.test(file)) return file;
  throw new InvalidArgumentError("Expected a file name that ends in .html.");
}

export function withEvalOptions(command: Command): Command {
  return withRecognizerOptions(
    command
      .argument("<folder>", "the data set")
      .option("--report <file.html>", "also write the results as one page, with plots", pageName)
      .option("--no-cache", "neither read nor write the feature cache"),
  );
}

/** The options that every evaluation of @rrnn/experiments takes. */
export function taskOptions(
  run: Run,
  flags: { cache: boolean },
): Pick<Run, "signal" | "onProgress"> & { cache?: false } {
  return { signal: run.signal, onProgress: run.onProgress, cache: flags.cache ? undefined : false };
}

/** A missed face is part of the result. A file that cannot be read is a failed input. */
export function reportFailures(run: Run, failures: readonly FileFailure[]): void {
  for (const { file, error } of failures) if (error.code !== "NO_FACE") run.fail(file, error);
}

/** Prints a report's tables and notes, and writes its page if one was asked for. */
export async function showReport(run: Run, report: Report, page: string | undefined): Promise<void> {
  run.print([report.title, ...(report.summary ?? [])].join("\n\n"));
  for (const { heading, text, blocks } of report.sections) {
    const tables = blocks.filter((block) => block.kind === "table");
    if (tables.length > 0) run.print(text ? `\n${heading}\n${text}` : `\n${heading}`);
    for (const { columns, rows } of tables) run.table(columns, rows);
  }
  for (const note of report.notes ?? []) run.print(`\nNote: ${note}`);
  if (page === undefined) return;
  const { writeReport } = await import("@rrnn/experiments");
  await writeReport(page, report);
  run.note(`Wrote ${page}`);
}
