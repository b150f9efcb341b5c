// Which faces are too poor to enrol.

import type { Grade } from "@rrnn/align-rotate/internal";
import type { TaskOptions } from "@rrnn/core/contracts";
import type { ErrorInfo } from "@rrnn/core/errors";
import { is } from "@rrnn/core/internal";

export interface EnrollOptions extends TaskOptions {
  /**
   * A face that has a flaw and a quality under this is refused with `POOR_FACE`. Being turned away does not count,
   * since a profile names its owner's other profiles. Default: 0.1. With 0, every face is taken.
   */
  minQuality?: number;
}

export const ENROLL_OPTIONS: is.Options<EnrollOptions> = { minQuality: is.between(0, 1), ...is.TASK };

const MIN_QUALITY = 0.1;

/** Gives the function from a face, and what to call its picture, to the error that refuses it. */
export function poorFaceCheck({
  minQuality = MIN_QUALITY,
}: EnrollOptions): (face: Grade, label: string) => ErrorInfo | undefined {
  return ({ quality, flaws }, label) => {
    // With no flaw, a better photo would not help, and nobody is refused for how they look. A profile matches its
    // owner's frontal photos poorly, but is what names their other profiles.
    if (quality >= minQuality || flaws.every((flaw) => flaw === "turned away")) return undefined;
    const causes = new Intl.ListFormat("en").format(flaws);
    return {
      code: "POOR_FACE",
      message: `The face in ${label} is ${causes}, so it would seldom identify anyone (quality ${quality.toFixed(2)}). Use a better picture.`,
    };
  };
}
