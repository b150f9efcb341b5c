import { extname } from "node:path";
import type { TaskOptions } from "@rrnn/core/contracts";
import { isRrnnError, RrnnError } from "@rrnn/core/errors";
import { checkOptions, is } from "@rrnn/core/internal";
import { boxAt, progressAt, type TimedFrame, type Track } from "@rrnn/recognizer/internal";
import { identityOf } from "../photos/annotate";
import { drawFaces } from "../photos/draw";
import { fileError } from "../photos/files";
import { readVideo } from "./read";
import { writeVideo } from "./write";

async function* drawnFrames(video: string, tracks: readonly Track[], options: TaskOptions): AsyncGenerator<TimedFrame> {
  const coming = tracks.toSorted((a, b) => b.start - a.start);
  let showing: Track[] = [];
  let started = false;
  try {
    for await (const frame of readVideo(video, { signal: options.signal })) {
      const { image, time } = frame;
      while (coming.length > 0 && coming[coming.length - 1].start <= time) showing.push(coming.pop() as Track);
      showing = showing.filter(({ end }) => time < end);
      await drawFaces(
        image,
        showing.map(({ name, sightings = [] }) => ({ name, box: boxAt(sightings, time) })),
      );
      options.onProgress?.(progressAt(frame, "seconds written"));
      started = true;
      yield frame;
    }
  } catch (error) {
    // Identifying the video has reported its damage. The copy holds what could be read.
    if (!started || !isRrnnError(error, "VIDEO_DAMAGED")) throw error;
  }
}

/**
 * Writes an MP4 copy of a video, with its sound and its frames' times, and a box and a name on each track. It is H.264.
 * The tracks need `sightings`, an option of `identifyVideo`.
 */
export async function annotateVideo(
  video: string,
  tracks: readonly Track[],
  file: string,
  options: TaskOptions = {},
): Promise<void> {
  checkOptions("annotateVideo", options, is.TASK);
  if (extname(file).toLowerCase() !== ".mp4") throw fileError("INVALID_ARGUMENT", file, "must end in .mp4.");
  if (!Array.isArray(tracks) || tracks.some(({ sightings }) => !sightings?.length)) {
    throw new RrnnError(
      "INVALID_ARGUMENT",
      "annotateVideo needs the tracks of identifyVideo with { sightings: true }.",
    );
  }
  const identity = await identityOf(video);
  if (identity && identity === (await identityOf(file))) {
    throw fileError("INVALID_ARGUMENT", file, "is the video itself. Write the annotated copy elsewhere.");
  }
  await writeVideo(drawnFrames(video, tracks, options), video, file, options.signal);
}
