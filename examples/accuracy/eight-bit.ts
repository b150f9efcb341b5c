// What 8-bit embedders change. Each face is found once, and embedded by the default model and by the same model with the
// original networks. The shipped heads serve both, so the rates are optimistic, and only their difference counts.
// Usage: npx tsx examples/accuracy/eight-bit.ts <folder with the research data>

import type { Image } from "@rrnn/align-rotate";
import type { Calibration } from "@rrnn/core/contracts";
import { euclidean } from "@rrnn/core/internal";
import { crossValidatePairs, type PairProtocol, samplesOf, spreadOf } from "@rrnn/datasets";
import {
  degradedCopy,
  distanceByFile,
  drawFaults,
  pairRates,
  percent,
  percentSpread,
} from "@rrnn/experiments/internal";
import { RATES, Rule } from "@rrnn/filter-match/internal";
import { createEngine, decodePhoto, MODELS } from "@rrnn/node";
import { runBatch } from "@rrnn/recognizer";
import type { DescribedFace } from "@rrnn/recognizer/internal";
import { type ResearchPhoto, readCelebrities, readFairFace, SETTINGS_FOLDS } from "../../scripts/research/sets";

const WAYS = ["floats", "8 bits"] as const;
type Way = (typeof WAYS)[number];
type Embedded = ResearchPhoto & Record<Way, Float32Array>;

const data = process.argv[2] ?? process.env.RRNN_DATA;
if (!data) throw new Error("Name the folder that holds the research data.");
const [first, second] = [MODELS["rrnn-1"].embedder, MODELS["rrnn-2"].embedder];
const embedder = { ...second, ...("networks" in first && { networks: first.networks }) };
const [rounded, exact] = [await createEngine(), await createEngine({ model: { ...MODELS["rrnn-2"], embedder } })];

async function embedTwice(photo: ResearchPhoto, image: Image): Promise<Embedded & { face: DescribedFace }> {
  const [face] = await rounded.describe(image, { select: "central" });
  const [{ embedding }] = await exact.embedFaces(image, [face]);
  return { ...photo, face, floats: embedding, "8 bits": face.embedding };
}

/** Half of LFW's photos come with a degraded copy, where a face is found in it. */
async function withCopy([seed, photo]: [number, ResearchPhoto]): Promise<Embedded[]> {
  const { image } = await decodePhoto(photo.file);
  const clean = await embedTwice(photo, image);
  if (photo.set !== "lfw" || seed % 2 === 1) return [clean];
  const copy = await degradedCopy(image, clean.face, drawFaults(seed), seed);
  return [
    clean,
    ...(await embedTwice({ ...photo, kinds: ["Degraded"] }, copy).then(
      (it) => [it],
      () => [],
    )),
  ];
}

const { photos, protocols } = await readCelebrities(data);
const reportedFolds = (set: keyof typeof protocols): PairProtocol["folds"] =>
  protocols[set].folds.slice(SETTINGS_FOLDS[set]);
const inFolds = new Set(samplesOf([...reportedFolds("lfw"), ...reportedFolds("cfp")]).map(({ file }) => file));
const reported = [
  ...photos.filter(({ file }) => inFolds.has(file)),
  ...(await readFairFace(data)).filter(({ side }) => side === "reported"),
];
const faces: Embedded[] = [];
for await (const { value, error } of runBatch([...reported.entries()], withCopy, {
  concurrency: rounded.concurrency,
})) {
  if (error && error.code !== "NO_FACE") throw new Error(error.message);
  faces.push(...(value ?? []));
}
await Promise.all([rounded.close(), exact.close()]);

const rule = new Rule(rounded.model.calibration as Calibration, RATES.pair);
// The ranges of the 8-bit networks were measured on the settings side.
const heldOut = faces.filter(({ side }) => side === "reported");
const ofKind = (kind: RegExp, among = heldOut): Embedded[] =>
  among.filter(({ kinds }) => kinds.some((it) => kind.test(it)));
const as = (way: Way, some: Embedded[]): (Embedded & { embedding: Float32Array })[] =>
  some.map((face) => ({ ...face, embedding: face[way] }));

/** "Mixed" compares a face in 8 bits with one in floats, as in a gallery from another machine. */
function rowOf(left: Embedded[], right = left): object {
  const moves = left.map((face) => euclidean(face.floats, face["8 bits"])).sort((a, b) => a - b);
  const pairings: [string, Way, Way][] = [
    ["floats", "floats", "floats"],
    ["8 bits", "8 bits", "8 bits"],
    ["mixed", "8 bits", "floats"],
  ];
  const rates = pairings.map(([name, probe, stored]) => {
    const { falseMatches, matched } = pairRates(rule, as(probe, left), as(stored, right));
    return [name, `${(100 * falseMatches).toFixed(3)}% false${matched ? `, ${percent(matched)} matched` : ""}`];
  });
  const moved = [0.5, 0.99, 1].map((share) => moves[Math.round(share * (moves.length - 1))].toFixed(2));
  return { faces: left.length, "moved: median, 99%, most": moved.join(", "), ...Object.fromEntries(rates) };
}

console.table({
  LFW: rowOf(ofKind(/^LFW/)),
  "LFW, degraded with clean": rowOf(ofKind(/^Degraded/), ofKind(/^LFW/)),
  "LFW, both degraded": rowOf(ofKind(/^Degraded/)),
  "CFP, profile with frontal": rowOf(ofKind(/^CFP profile/), ofKind(/^CFP frontal/)),
  "FairFace, ages 0-2": rowOf(ofKind(/^Age 0-2/)),
  "FairFace, ages 3-9": rowOf(ofKind(/^Age 3-9/)),
  "FairFace, all": rowOf(ofKind(/^Age/)),
});
const accuracyOf = (set: keyof typeof protocols, way: Way): string => {
  const byFile = new Map(ofKind(/^(LFW|CFP)/, faces).map((face) => [face.file, face[way]]));
  const { folds } = crossValidatePairs(reportedFolds(set), distanceByFile(byFile));
  return percentSpread(spreadOf(folds.map(({ accuracy }) => accuracy)));
};
console.table(WAYS.map((way) => ({ way, LFW: accuracyOf("lfw", way), CFP: accuracyOf("cfp", way) })));
