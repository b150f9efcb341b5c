// From a track's evidence to one name: by pooling against a gallery, or by a trained RRNN.

import type { Calibration, EmbeddingModel } from "@rrnn/core/contracts";
import {
  DEFAULT_FALSE_MATCH_RATE,
  type Gallery,
  type Match,
  type MatchOptions,
  requireCalibration,
} from "@rrnn/filter-match";
import { checkGallery } from "../naming/photos";
import type { Evidence } from "./evidence";
import type { VideoModel } from "./model";

/** Who can be named. */
export type Known = Gallery | VideoModel;

export interface TrackSummary {
  pooled: Float32Array;
  caution: number;
  /** The person whom the RRNN chose, if there is one. */
  chosen?: string;
}

export interface Namer {
  calibration: Calibration;
  summarize(evidence: Evidence): Promise<TrackSummary>;
  /** For tracks that are in view at once. They share a name only if both match beyond doubt. */
  name(tracks: readonly TrackSummary[]): Promise<Match[]>;
}

/** Refuses a wrong gallery or option before any frame is read. */
export async function createNamer(model: EmbeddingModel, known: Known, options: MatchOptions): Promise<Namer> {
  const trained = typeof known === "object" && known !== null && "classify" in known ? known : undefined;
  const gallery = trained?.gallery ?? (known as Gallery);
  checkGallery(gallery);
  const calibration = requireCalibration(model, options.calibration ?? (await gallery.calibration(model)));
  const { falseMatchRate = DEFAULT_FALSE_MATCH_RATE } = options;
  const settings = { falseMatchRate, calibration, together: true };
  await gallery.identify(model, [], settings);
  return {
    calibration,
    summarize: async (evidence) => ({
      pooled: evidence.pooled(),
      caution: evidence.caution(),
      chosen: await trained?.classify(evidence.best.map(({ embedding }) => embedding)),
    }),
    async name(tracks) {
      const pooled = tracks.map((track) => track.pooled);
      const caution = Math.min(1, ...tracks.map((track) => track.caution));
      const matches = await gallery.identify(model, pooled, { ...settings, falseMatchRate: caution * falseMatchRate });
      // A softmax chooses someone for a stranger too, so its choice stands only if that person's faces match.
      return matches.map((match, at) =>
        trained && tracks[at].chosen !== match.name ? { ...match, name: null } : match,
      );
    },
  };
}
