// What the judge reads about a possible face, in groups from the cheapest to the dearest.

import type { Picture } from "@rrnn/align-rotate";
import {
  centreOf,
  distanceBetween,
  type Look,
  logOdds,
  pointsOf,
  together,
  type Witnesses,
} from "@rrnn/align-rotate/internal";
import { signedRoots } from "../heads/correction";

export interface Cues {
  /** A few telling numbers. */
  measures: number[];
  /** A network's many features, each of which says little. */
  features: ArrayLike<number>;
}

/** Undefined if the network that it needs is not at hand. */
type CueReader = (picture: Picture, look: Look, witnesses: Witnesses) => Promise<Cues | undefined>;

/** The proposer sees the face this wide, in views with this side. */
const GLANCES = [
  { face: 20, size: 80 },
  { face: 32, size: 80 },
  { face: 48, size: 112 },
];

const widthOf = ({ box }: Look): number => (box.width + box.height) / 2;

const closeLook: CueReader = async (picture, look) => {
  const { score, fit, landmarks, rough } = look;
  const [width, turned] = [widthOf(look), Math.abs(look.yaw) / 90];
  const share = width / Math.max(picture.width, picture.height);
  const presence = Math.asinh(logOdds(fit.score));
  const shifts = pointsOf(landmarks).map((point, at) => distanceBetween(point, pointsOf(rough)[at]) / width);
  const measures = [
    score > 0 ? logOdds(score) : 0,
    Number(score === 0),
    presence,
    presence * turned,
    turned,
    Math.cos((look.roll * Math.PI) / 180),
    share,
    Math.log(share),
    // Under about 24 px, a face's place is uncertain. Above, more pixels say nothing.
    Math.exp(-width / 16),
    Math.max(...shifts),
  ];
  return { measures, features: fit.features ?? [] };
};

const glances: CueReader = async (picture, look, { proposer }) => {
  const glance = proposer?.glance?.bind(proposer);
  if (!glance) return undefined;
  const seen = await together(GLANCES, ({ face, size }) => {
    const view = { centre: centreOf(look.box), span: (widthOf(look) * size) / face, roll: look.roll, size };
    return glance(picture.draw(view, "edge"));
  });
  const measures = [look.proposed, Number(look.proposed > 0), ...seen.map(([odds]) => odds)];
  return { measures, features: seen.flatMap((each) => [...each.subarray(1)]) };
};

const baseVector: CueReader = async (picture, look, { embedder }) => {
  if (!embedder) return undefined;
  const [vector] = await embedder.embed(picture, [{ ...look, quality: 0, flaws: [] }]);
  return { measures: [Math.log(1 + Math.hypot(...vector))], features: signedRoots(vector) };
};

export const CUES: readonly CueReader[] = [closeLook, glances, baseVector];
