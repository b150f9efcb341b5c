// The degraded copies from which the first head learns what four handicaps do to a face's features.

import type { FaceFeatures } from "@rrnn/core/contracts";
import type { Handicap } from "@rrnn/models/internal";
import type { Extraction } from "../common/features";
import type { StudiedFace, Study } from "../degraded/index";

export interface DegradedFace extends FaceFeatures {
  handicap: Handicap;
  /** From 0 to 1. */
  strength: number;
}

export type DegradedExtractions = ReadonlyMap<string, Extraction & { degraded?: DegradedFace }>;

/** From a degradation's strength to the head's, which is in proportion to the blur or the shake. */
const HANDICAP_STRENGTHS: Record<Handicap, (strength: number) => number> = {
  blur: (strength) => 0.18 * 8.5 ** strength,
  shake: (strength) => 0.17 * 7 ** strength,
  mask: () => 1,
  sunglasses: () => 1,
};

function degradedFace({ vector, yaw, faults }: StudiedFace): DegradedFace | undefined {
  if (faults.length !== 1 || !(faults[0].degradation in HANDICAP_STRENGTHS)) return undefined;
  const handicap = faults[0].degradation as Handicap;
  const strength = HANDICAP_STRENGTHS[handicap](faults[0].strength);
  return strength <= 1 ? { vector, yaw, handicap, strength } : undefined;
}

/** Each photo's features, with those of a copy that has one of the handicaps, if there is one. */
export function extractionsOf({ faces, failures }: Study<unknown>): DegradedExtractions {
  const extractions = new Map<string, Extraction & { degraded?: DegradedFace }>(
    failures.map(({ file, error }) => [file, { error }]),
  );
  for (const face of faces) {
    const { file, vector, yaw, quality, faults } = face;
    const photo = extractions.get(file);
    if (faults.length === 0) extractions.set(file, { features: { vector, yaw, quality } });
    else if (photo) photo.degraded ??= degradedFace(face);
  }
  return extractions;
}
