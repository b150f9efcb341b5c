import { rankCurve, ranksOf } from "@rrnn/datasets";

const gallery = [
  { person: "a", at: 0 },
  { person: "b", at: 10 },
];
const probes = [
  { person: "a", at: 2 },
  { person: "b", at: 4 },
];
const ranks = ranksOf(gallery, probes, (probe, other) => Math.abs(probe.at - other.at));
console.log(JSON.stringify(rankCurve(ranks, 2)));
