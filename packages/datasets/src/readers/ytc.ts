import { join } from "node:path";
import { createRandom } from "@rrnn/core/contracts";
import { RrnnError } from "@rrnn/core/errors";
import { checkOptions, is } from "@rrnn/core/internal";
import type { Sample, Split } from "../types";
import { missingDataset } from "./catalog";
import { CLIP, findFiles, stemOf } from "./files";

export interface SourcedClip extends Sample {
  /** Which of the person's videos it was cut from. Clips of one source look much alike. */
  source: string;
}

export interface TrialOptions {
  /** Default 10. */
  trials?: number;
  seed?: number;
}

export const YTC_CLIPS = `**/[0-9][0-9][0-9][0-9]_[0-9][0-9]_[0-9][0-9][0-9]_*.${CLIP}`;
const TESTED_CLIPS = 2;

/**
 * The clips of YouTube Celebrities, each with the source video that it was cut from. It reads `<index>_<source
 * video>_<clip>_<name>.avi` at any depth.
 */
export async function readYtc(folder: string): Promise<SourcedClip[]> {
  const paths = await findFiles(folder, YTC_CLIPS);
  if (paths.length === 0) throw missingDataset("ytc", folder, "no clip is named as in that set");
  return paths.map((path) => {
    const [, source, , ...name] = stemOf(path).split("_");
    return { file: join(folder, path), person: name.join("_"), source };
  });
}

/** In each trial, one random clip of each source video trains, and two others are tested. */
export function ytcTrials<T extends SourcedClip>(clips: readonly T[], options: TrialOptions = {}): Split<T>[] {
  checkOptions("ytcTrials", options, { trials: is.count, seed: is.integer });
  const { trials = 10, seed = 0 } = options;
  const sources = [...Map.groupBy(clips, (clip) => `${clip.person}/${clip.source}`).values()];
  if (sources.every((source) => source.length < 2)) {
    const reason = `none of these ${clips.length} clips shares its source video with another, so none is left to test`;
    throw new RrnnError("DATASET_INVALID", `The protocol trains on one clip of each source video, and ${reason}.`);
  }
  const random = createRandom(seed);
  return Array.from({ length: trials }, () => {
    const drawn = sources.map((source) => random.shuffle(source));
    return { train: drawn.map((own) => own[0]), test: drawn.flatMap((own) => own.slice(1, 1 + TESTED_CLIPS)) };
  });
}
