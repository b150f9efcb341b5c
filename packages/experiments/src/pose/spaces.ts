// The features that the pose methods can start from.

import { RrnnError } from "@rrnn/core/errors";
import { unitLength } from "@rrnn/core/internal";
import { meanOf } from "@rrnn/datasets/internal";
import { BASE } from "@rrnn/models/internal";
import { WHOLE_FACE_TEMPLATE } from "@rrnn/nn4/internal";
import type { Engine } from "@rrnn/recognizer";
import type { Extractions } from "../common/features";

/** The vector that the recognizer matches on, one of the default embedder's two networks, or the face's pixels. */
export const FEATURE_SPACES = ["embedding", "mobilefacenet", "faceres", "faceres-root", "pixels"] as const;
export type FeatureSpace = (typeof FEATURE_SPACES)[number];
export type Vectors = ReadonlyMap<string, Float32Array>;

const PIXELS = { size: 20, template: WHOLE_FACE_TEMPLATE };

const FROM_BASE: Record<Exclude<FeatureSpace, "embedding">, (base: Float32Array) => Float32Array> = {
  mobilefacenet: (base) => base.slice(0, BASE.mobilefacenet),
  faceres: (base) => base.slice(BASE.mobilefacenet),
  "faceres-root": (base) => base.slice(BASE.mobilefacenet).map((value) => Math.sqrt(Math.max(0, value))),
  pixels: (base) => base,
};

/** An engine whose base vector is the aligned face in grey, less its mean brightness. */
function pixelEngine(engine: Engine<string>): Engine<string> {
  return {
    ...engine,
    pipelineId: `${engine.pipelineId}/pixels-${JSON.stringify(PIXELS)}`,
    async describe(file, request) {
      return (await engine.crop(file, PIXELS, request)).map(({ crop: { data }, ...face }) => {
        const grey = Array.from(
          { length: data.length / 3 },
          (_, at) => data[3 * at] + data[3 * at + 1] + data[3 * at + 2],
        );
        const brightness = meanOf(grey);
        const vector = Float32Array.from(grey, (value) => value - brightness);
        return { ...face, vector, embedding: vector };
      });
    },
  };
}

/** The engine whose base vectors `vectorsIn` takes. */
export function engineFor(space: FeatureSpace, engine: Engine<string>): Engine<string> {
  if (space === "pixels") return pixelEngine(engine);
  if (space === "embedding" || engine.model.id === BASE.id) return engine;
  throw new RrnnError("INVALID_ARGUMENT", `Only the default embedder has the features "${space}".`);
}

export function vectorsIn(space: Exclude<FeatureSpace, "embedding">, features: Extractions): Vectors {
  const vectors = new Map<string, Float32Array>();
  for (const [file, extraction] of features) {
    if (extraction.features) vectors.set(file, unitLength(FROM_BASE[space](extraction.features.vector)));
  }
  return vectors;
}
