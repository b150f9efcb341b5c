// What `identify`, `enroll` and `verify` do with a video. Each prints its own result, and throws if the video fails.

import { RrnnError } from "@rrnn/core/errors";
import type { NodeGallery, NodeRecognizer } from "../frame/open";
import type { RecognizerFlags } from "../frame/options";
import type { Run } from "../frame/run";

export interface VideoJob {
  run: Run;
  recognizer: NodeRecognizer;
  /** All of the command's options, with those of `withVideoOptions`. */
  flags: RecognizerFlags;
}

function refuse(file: string): never {
  throw new RrnnError("VIDEO_UNSUPPORTED", `${file} is a video, and only photos are read.`);
}

/** `annotated` is the file to write for `--annotate`. It does not exist yet, or is not an input. */
export async function identifyVideo(
  _job: VideoJob,
  _gallery: NodeGallery,
  file: string,
  _annotated?: string,
): Promise<void> {
  refuse(file);
}

/** Returns how many faces were added, which `enroll` prints. */
export async function enrollVideo(_job: VideoJob, _gallery: NodeGallery, _name: string, file: string): Promise<number> {
  refuse(file);
}

/** One or both of the inputs are videos. */
export async function verifyVideos(_job: VideoJob, inputs: { file: string; isVideo: boolean }[]): Promise<void> {
  refuse(inputs.filter((input) => input.isVideo)[0].file);
}
