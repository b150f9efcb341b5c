// No research data ships with rrnn, so an example that lacks some says what to get.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { DATASETS, type DatasetInfo } from "@rrnn/datasets/internal";

/** Prints how to call the example and where its data sets come from, and ends it. */
export function exitWithUsage(usage: string, sets: readonly string[] = []): never {
  const lines = [`Usage: npx tsx ${usage}`];
  if (sets.length > 0) lines.push("", "This example needs research data, which does not come with rrnn:");
  for (const set of sets) {
    const info: DatasetInfo | undefined = DATASETS[set as keyof typeof DATASETS];
    if (info) lines.push(`  ${set}/: ${info.title}, from ${info.source}`, `    Layout: ${info.layout}`);
    else lines.push(`  ${set}/: packages/models/MODEL_CARD.md names its authors`);
  }
  if (sets.length > 0) lines.push("", "`npm start` needs no data.");
  console.error(lines.join("\n"));
  process.exit(2);
}

/** Ends the example unless each set's folder is there. */
export function requireFolders(usage: string, folders: Readonly<Record<string, string | undefined>>): void {
  const missing = Object.keys(folders).filter((set) => !existsSync(folders[set] ?? ""));
  if (missing.length > 0) exitWithUsage(usage, missing);
}

/** The folder that was named, or else `RRNN_DATA`. It must have a subfolder for each of `sets`. */
export function requireData(usage: string, named: string | undefined, sets: readonly string[]): string {
  const data = named ?? process.env.RRNN_DATA;
  requireFolders(usage, Object.fromEntries(sets.map((set) => [set, data && join(data, set)])));
  return data as string;
}
