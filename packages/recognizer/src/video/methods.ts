// The recognizer's methods for video.

import { type ErrorInfo, RrnnError } from "@rrnn/core/errors";
import { checkOptions, is } from "@rrnn/core/internal";
import { euclidean, type Gallery } from "@rrnn/filter-match";
import { MATCH_OPTIONS, type MatchOptions, normalizeName, requireCalibration } from "@rrnn/filter-match/internal";
import type { Engine } from "../engine";
import { sourceOf } from "../naming/enroll";
import { pairRule } from "../naming/pair";
import { checkGallery, type Verification } from "../naming/photos";
import { ENROLL_OPTIONS, type EnrollOptions, poorFaceCheck } from "../naming/poor";
import { DEFAULT_RATE, type VideoOptions, type VideoSummary } from "./follow";
import { FRAME_RATE, type Frames, type VideoOpener } from "./frames";
import { type LiveResult, type WatchOptions, watchFrames } from "./live";
import type { Known } from "./naming";
import { subjectOf } from "./subject";
import { type IdentifyVideoOptions, identifyFrames, type Timeline } from "./timeline";

/** A stream of frames, or what the platform can open as one: in Node, a path. */
export type Video<Input> = Frames | Input;

/** What `enrollVideo` stored. */
export interface VideoEnrolment extends VideoSummary {
  name: string;
  /** How many faces were stored. 0 if the person already had them all. */
  added: number;
  /** The subject was enrolled, but also matches this other person of the gallery. */
  belongsTo?: string;
}

/** Whether the subjects of two videos are one person. */
export interface VideoVerification extends Omit<Verification, "faces"> {
  /** Set when a video is damaged. The verdict then rests on what could be read. */
  error?: ErrorInfo;
}

export interface VideoMethods<Input> {
  /**
   * Who appears when. `known` is a gallery, or a model made by `rrnn train video`.
   *
   * Upright faces down to 1/32 of the longer side are looked for every 0.2 s if the picture has changed, sooner in fast
   * movement, and at cuts. The whole search of a photo runs every 2 s, or every 0.5 s while it finds tiny or sideways
   * faces that move. In between, a face is followed by its appearance and its landmarks. It is embedded when it is new,
   * after a break, in a frame that is clearly its best so far, and every 0.5 s.
   *
   * A face that the networks lose, as in a blur, is followed by its appearance for up to 1 s, and a new one is traced
   * back in that way for up to 2 s. A track ends at a cut in its part of the picture, after 1 s out of view (0.4 s if
   * it left the frame or another face took its place), or when it embeds as someone else. Its box crosses shorter gaps
   * in a straight line. Someone with no name who is found in only one frame is left out.
   */
  identifyVideo(known: Known, video: Video<Input>, options?: IdentifyVideoOptions): Promise<Timeline>;
  /**
   * A running answer for a live stream. It drops frames sooner than fall behind. It drops none of a file, and traces no
   * face back.
   */
  watch(known: Known, video: Video<Input>, options?: WatchOptions): AsyncGenerator<LiveResult>;
  /**
   * Stores the mean face of the video's subject and four varied ones, if its best frame is good enough. The subject has
   * at least twice anyone else's presence: seconds in view times the face's width. Without one, the call fails with
   * `NO_CLEAR_SUBJECT`.
   */
  enrollVideo(
    gallery: Gallery,
    name: string,
    video: Video<Input>,
    options?: VideoOptions & EnrollOptions,
  ): Promise<VideoEnrolment>;
  /** Whether the subjects of two videos are the same person. Either may be `{ photo }` instead. */
  verifyVideos(
    first: Video<Input> | { photo: Input },
    second: Video<Input> | { photo: Input },
    options?: VideoOptions & MatchOptions,
  ): Promise<VideoVerification>;
}

const VIDEO: is.Options<VideoOptions> = { rate: FRAME_RATE, ...is.TASK };

function isFrames(video: unknown): video is Frames {
  if (typeof video !== "object" || video === null || ArrayBuffer.isView(video)) return false;
  return Symbol.asyncIterator in video || Symbol.iterator in video;
}

export function videoMethods<Input>(engine: Engine<Input>, openVideo?: VideoOpener<Input>): VideoMethods<Input> {
  const { model } = engine;
  const framesOf = (video: Video<Input>, { rate = DEFAULT_RATE, signal }: VideoOptions): Frames => {
    if (isFrames(video)) return video;
    if (openVideo) return openVideo(video, { rate, signal });
    throw new RrnnError("INVALID_ARGUMENT", "A video is an async iterable of frames, each { image, time }.");
  };
  const isPhoto = (input: unknown): input is { photo: Input } => "photo" in Object(input);
  const labelOf = (video: Video<Input>): string | undefined => (isFrames(video) ? undefined : engine.label(video));

  return {
    async identifyVideo(known, video, options = {}) {
      checkOptions("identifyVideo", options, { ...VIDEO, ...MATCH_OPTIONS, sightings: is.flag });
      return identifyFrames(engine, known, framesOf(video, options), options);
    },

    async *watch(known, video, options = {}) {
      checkOptions("watch", options, { rate: FRAME_RATE, signal: is.signal, ...MATCH_OPTIONS });
      yield* watchFrames(engine, known, framesOf(video, { rate: Number.POSITIVE_INFINITY, ...options }), options);
    },

    async enrollVideo(gallery, typedName, video, options = {}) {
      checkGallery(gallery);
      checkOptions("enrollVideo", options, { ...VIDEO, ...ENROLL_OPTIONS });
      const refusalOf = poorFaceCheck(options);
      const name = normalizeName(typedName);
      const calibration = requireCalibration(model, await gallery.calibration(model));
      const label = labelOf(video);
      const { evidence, ...summary } = await subjectOf(engine, framesOf(video, options), {
        ...options,
        calibration,
        file: label,
      });
      const best = evidence.best.reduce((most, face) => (face.quality > most.quality ? face : most));
      const refusal = refusalOf(best, label ?? "the video");
      if (refusal) throw new RrnnError(refusal.code, refusal.message, { file: label });
      const [belongsTo] = await gallery.otherOwners(model, name, [evidence.probe()], { signal: options.signal });
      const origin = { name, source: sourceOf(label), pipeline: engine.pipelineId };
      const faces = evidence.references().map((face) => ({ ...face, ...origin }));
      const additions = await gallery.add(model, faces);
      return {
        name,
        added: additions.filter(({ added }) => added).length,
        ...(belongsTo && { belongsTo }),
        ...summary,
      };
    },

    async verifyVideos(first, second, options = {}) {
      checkOptions("verifyVideos", options, { ...VIDEO, ...MATCH_OPTIONS });
      const rule = pairRule(model, options);
      const { calibration } = rule;
      let error: ErrorInfo | undefined;
      const embed = async (input: typeof first, place: string): Promise<Float32Array> => {
        if (isPhoto(input)) {
          return (await engine.describe(input.photo, { select: "subject", signal: options.signal }))[0].embedding;
        }
        const file = labelOf(input);
        const label = file ?? `The ${place} video`;
        const subject = await subjectOf(engine, framesOf(input, options), { ...options, calibration, label, file });
        error ??= subject.error;
        return subject.evidence.probe();
      };
      const later = isPhoto(second) ? { photo: engine.snapshot?.(second.photo) ?? second.photo } : second;
      const [a, b] = [await embed(first, "first"), await embed(later, "second")];
      return { ...rule.judge(euclidean(a, b)), ...(error && { error }) };
    },
  };
}
