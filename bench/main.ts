// `npm run bench [-- suite...]`: runs the files in bench/suites/ and prints one table. The file in out/ has each row
// as soon as it is measured.

import { mkdir, mkdtemp, readdir, rm, writeFile } from "node:fs/promises";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { messageOf } from "@rrnn/core/errors";
import { createBench, reportFailure } from "./support/processes";
import { Missing, type Row, type Suite } from "./support/suite";
import { formatTable } from "./support/table";

const SUITES = new URL("suites/", import.meta.url);
const OUT = fileURLToPath(new URL("../out/", import.meta.url));

async function* runSuite(name: string): AsyncGenerator<Row> {
  const url = new URL(`${name}.ts`, SUITES).href;
  const scratch = await mkdtemp(join(tmpdir(), "rrnn-bench-"));
  try {
    const { suite } = (await import(url)) as { suite: Suite };
    yield* await suite.rows(createBench(url, scratch));
  } catch (error) {
    const reason = error instanceof Missing ? messageOf(error) : reportFailure(name, error);
    yield { feature: name, interface: "library", size: "", unit: "", ours: reason, peer: "", theirs: reason };
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

const known = (await readdir(SUITES))
  .filter((file) => file.endsWith(".ts"))
  .map((file) => basename(file, ".ts"))
  .sort();
const asked = process.argv.slice(2).map((name) => basename(name, ".ts"));
const unknown = asked.find((name) => !known.includes(name));
if (unknown !== undefined) {
  console.error(`There is no suite "${unknown}". The suites: ${known.join(", ")}.`);
  process.exit(2);
}

const machine = `${cpus()[0]?.model}, ${availableParallelism()} cores, Node ${process.version}`;
const file = join(OUT, `${["bench", ...asked].join("-")}.md`);
const rows: Row[] = [];
const report = (): string => `${machine}. A ratio above 1 is in our favour.\n\n${formatTable(rows)}\n`;
await mkdir(OUT, { recursive: true });
for (const name of asked.length > 0 ? asked : known) {
  console.error(`Running ${name}, at ${(performance.now() / 60_000).toFixed(1)} minutes...`);
  for await (const row of runSuite(name)) {
    rows.push(row);
    await writeFile(file, report());
  }
}
console.log(report());
console.error(`Saved as ${file}, after ${(performance.now() / 60_000).toFixed(1)} minutes.`);
