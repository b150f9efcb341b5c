import { type Report, writeReport } from "@rrnn/experiments";

/** Prints a report's words and tables. Its plots are only on the page. */
function printReport({ title, summary = [], notes = [], sections }: Report): void {
  console.log([`\n${title}`, ...summary].join("\n\n"));
  for (const { heading, text, blocks } of sections) {
    console.log(text ? `\n${heading}\n${text}` : `\n${heading}`);
    for (const { columns, rows } of blocks.filter((block) => block.kind === "table")) {
      const cellsOf = ([, ...cells]: (typeof rows)[number]): object =>
        Object.fromEntries(cells.map((cell, at) => [columns[at + 1], cell]));
      console.table(Object.fromEntries(rows.map((row) => [row[0], cellsOf(row)])));
    }
  }
  for (const note of notes) console.log(`Note: ${note}`);
}

export async function showReport(report: Report, page: string): Promise<void> {
  printReport(report);
  await writeReport(page, report);
  console.log(`Wrote ${page}`);
}
