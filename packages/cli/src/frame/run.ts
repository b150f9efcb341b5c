import type { Progress } from "@rrnn/core/contracts";
import type { ErrorInfo } from "@rrnn/core/errors";
import { type Cell, columnWidth, formatRow, jsonLine, printable, printableLines } from "./text";

const PROGRESS_INTERVAL_MS = 100;
const ERASE_LINE = "\r\u001b[K";

/** One run of a command: all of its output, its cancelling, and what it must close. */
export class Run {
  /** Whether any input failed, which makes the exit status 1. */
  failed = false;
  private readonly resources: { close(): unknown }[] = [];
  private progressShown = false;
  private progressTime = 0;

  constructor(
    readonly json: boolean,
    /** Aborted by Ctrl-C, and when the reader of stdout goes away. */
    readonly signal: AbortSignal,
  ) {}

  /** A line of JSON on stdout. Only with `--json`. */
  record(value: object): void {
    if (this.json) this.write(process.stdout, jsonLine(value));
  }

  /** Text for people on stdout. Only without `--json`. */
  print(text: string): void {
    if (!this.json) this.write(process.stdout, printableLines(text));
  }

  /** A table on stdout. Only without `--json`. */
  table(headings: readonly string[], rows: readonly (readonly Cell[])[]): void {
    const widths = headings.map((_, column) => columnWidth(rows.map((row) => row[column] ?? "")));
    rows.forEach(this.startTable(headings, widths));
  }

  /** A table whose rows are printed as they come. The headings wait for the first row. */
  startTable(headings: readonly string[], widths: readonly number[]): (row: readonly Cell[]) => void {
    const fitted = headings.map((heading, column) => Math.max(heading.length, widths[column] ?? 0));
    let started = false;
    return (row) => {
      if (this.json) return;
      if (!started) this.print(formatRow(headings, fitted));
      started = true;
      this.print(formatRow(row, fitted));
    };
  }

  /** A remark on stderr, with or without `--json`. */
  note(text: string): void {
    this.write(process.stderr, printableLines(text));
  }

  /** Reports an input that failed. The run goes on. */
  fail(file: string, { code, message }: ErrorInfo, more: object = {}): void {
    this.failed = true;
    if (this.json) this.record({ file, ...more, error: { code, message } });
    else this.note(printable(`error: ${message.includes(file) ? "" : `${file}: `}${message} [${code}]`));
  }

  /** Pass it to long calls. It draws on stderr if that is a terminal. */
  readonly onProgress = ({ done, total, stage }: Progress): void => {
    if (!process.stderr.isTTY) return;
    const now = performance.now();
    if (this.progressShown && now - this.progressTime < PROGRESS_INTERVAL_MS) return;
    const count = total ? `${done}/${total} (${Math.floor((100 * done) / total)}%)` : `${done}`;
    const line = printable(stage ? `${stage}: ${count}` : count);
    process.stderr.write(ERASE_LINE + line.slice(0, (process.stderr.columns || 80) - 1));
    this.progressShown = true;
    this.progressTime = now;
  };

  /** Closes `resource` when the command ends, however it ends. */
  own<Resource extends { close(): unknown }>(resource: Resource): Resource {
    this.resources.push(resource);
    return resource;
  }

  async close(): Promise<void> {
    this.eraseProgress();
    const closing = await Promise.allSettled(this.resources.splice(0).map(async (resource) => resource.close()));
    for (const outcome of closing) if (outcome.status === "rejected") throw outcome.reason;
  }

  private eraseProgress(): void {
    if (this.progressShown) process.stderr.write(ERASE_LINE);
    this.progressShown = false;
  }

  private write(stream: NodeJS.WriteStream, line: string): void {
    this.eraseProgress();
    stream.write(`${line}\n`);
  }
}
