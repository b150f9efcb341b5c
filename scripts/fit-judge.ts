// Fits the judge on all of the research data, and writes the file that @rrnn/models ships. It takes about 10 minutes.
// Usage: RRNN_DATA=<folder> npx tsx scripts/fit-judge.ts [--held-out FOLDER]
//
// FOLDER gets a model.json whose judge has seen only the development set, and wider/ with the held-out photos.

import { cp, mkdir, writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { parseArgs } from "node:util";
import { MODELS } from "@rrnn/models";
import { encodeJudge } from "@rrnn/models/internal";
import { collectLooks, judgeOf } from "./research/looks";
import { readCrowds } from "./research/sets";

const data = process.env.RRNN_DATA;
if (!data) throw new Error("Set RRNN_DATA to the folder that holds the research data.");
const heldOut = parseArgs({ options: { "held-out": { type: "string" } } }).values["held-out"];

const looks = await collectLooks(data);
await writeFile(
  new URL("../packages/models/fitted/judge.safetensors", import.meta.url),
  encodeJudge(await judgeOf(looks)),
);
console.log(`Fitted on ${looks.length} looks, of which ${looks.filter(({ isFace }) => isFace).length} show a face.`);

if (heldOut) {
  await mkdir(heldOut, { recursive: true });
  const file = "judge.safetensors";
  await writeFile(join(heldOut, file), encodeJudge(await judgeOf(looks.filter(({ side }) => side === "settings"))));
  const landmarker = { ...MODELS["rrnn-2"].landmarker, judge: { file } };
  await writeFile(join(heldOut, "model.json"), JSON.stringify({ extends: "rrnn-2", landmarker }));
  const photos = (await readCrowds(data)).filter(({ side }) => side === "reported").map(({ file }) => file);
  for (const each of [join(data, "wider", "boxes.txt"), ...photos]) await cp(each, join(heldOut, relative(data, each)));
}
