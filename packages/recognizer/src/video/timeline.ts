import type { Box } from "@rrnn/align-rotate";
import type { Match, MatchOptions } from "@rrnn/filter-match";
import type { Engine } from "../engine";
import { followVideo, type VideoOptions, type VideoSummary } from "./follow";
import type { Frames } from "./frames";
import { createNamer, type Known, type Namer, type TrackSummary } from "./naming";
import type { Sighting } from "./sightings";

export interface IdentifyVideoOptions extends VideoOptions, MatchOptions {
  /** Keeps each track's box in every frame that was looked at, as annotating needs. */
  sightings?: boolean;
}

export interface Track extends Match {
  /** In seconds: the first frame with the face, and the first without it. */
  start: number;
  end: number;
  /** Where the face was in one of the track's best frames. */
  box: Box;
  sightings?: Sighting[];
}

export interface Timeline extends VideoSummary {
  /** By their start. */
  tracks: Track[];
}

interface Entry {
  track: Track;
  summary: TrackSummary;
}

/** A face with no name that lasts less than this many seconds is most often no face. */
const SHORTEST_STRANGER = 0.35;
/** Tracks are in view at once if they overlap by more than a dissolve's doubt, in seconds. */
const AT_ONCE = 0.25;

/** Nobody is in two places at once, so of two such tracks with one name, the worse match must be beyond doubt. */
async function settleRivals(entries: readonly Entry[], namer: Namer): Promise<void> {
  let inView: Entry[] = [];
  for (const entry of entries) {
    inView = inView.filter(({ track }) => track.end - entry.track.start > AT_ONCE);
    for (const other of inView) {
      if (entry.track.name === null || other.track.name !== entry.track.name) continue;
      const matches = await namer.name([other.summary, entry.summary]);
      Object.assign(other.track, matches[0]);
      Object.assign(entry.track, matches[1]);
    }
    inView.push(entry);
  }
}

export async function identifyFrames<Input>(
  engine: Engine<Input>,
  known: Known,
  frames: Frames,
  options: IdentifyVideoOptions,
): Promise<Timeline> {
  const namer = await createNamer(engine.model, known, options);
  const entries: Entry[] = [];
  const glimpses: Entry[] = [];
  const video = await followVideo(engine, frames, { ...options, calibration: namer.calibration }, async (trail) => {
    const { start, end, evidence, sightings } = trail;
    const summary = await namer.summarize(evidence);
    const [{ name, ...match }] = await namer.name([summary]);
    const track = { name, start, end, ...match, box: evidence.best[0].box, ...(options.sightings && { sightings }) };
    if (name !== null || end - start >= SHORTEST_STRANGER) entries.push({ track, summary });
    else if (start < SHORTEST_STRANGER) glimpses.push({ track, summary });
  });
  // In a very short video, a glimpse is all that there can be.
  if (video.duration < 2 * SHORTEST_STRANGER) entries.push(...glimpses);
  entries.sort((a, b) => a.track.start - b.track.start || a.track.box.x - b.track.box.x);
  await settleRivals(entries, namer);
  return { tracks: entries.map(({ track }) => track), ...video };
}
