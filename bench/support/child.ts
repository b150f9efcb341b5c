// Runs one contender, and prints its figures as the last line.

import { Missing, type Suite } from "./suite";

const [suiteUrl, contender, input] = process.argv.slice(2);
const { suite } = (await import(suiteUrl)) as { suite: Suite };
let result: object;
try {
  const figures = await suite.contenders[contender](JSON.parse(input) as never);
  result = { peakMB: process.resourceUsage().maxRSS / 1024, ...figures };
} catch (error) {
  if (!(error instanceof Missing)) throw error;
  result = { missing: error.message };
}
// Some peers leave threads running.
process.stdout.write(`\n${JSON.stringify(result)}\n`, () => process.exit(0));
