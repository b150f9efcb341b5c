import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Backend } from "@rrnn/core";
import { readCfp, readLfw, withoutPeople } from "@rrnn/datasets";
import type { Engine } from "@rrnn/node";
import { NN4_FILE, trainShortNn4 } from "../train-nn4/recipe";

/** rrnn ships no NN4. This is the one that examples/train-nn4 writes, trained now if need be and CFP is there. */
export async function provideNn4(finder: Engine, backend: Backend, data: string): Promise<string | undefined> {
  if (existsSync(NN4_FILE)) return NN4_FILE;
  const [cfp, lfw] = [join(data, "cfp"), join(data, "lfw")];
  if (!existsSync(cfp)) return undefined;
  const leftOut = existsSync(lfw) ? (await readLfw(lfw)).photos : [];
  await trainShortNn4(finder, backend, withoutPeople((await readCfp(cfp)).photos, leftOut));
  return NN4_FILE;
}
