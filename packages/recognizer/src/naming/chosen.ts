// Which face of a photo is enrolled: its subject, or the one that the caller points at.

import type { Box } from "@rrnn/align-rotate";
import { overlapOf } from "@rrnn/align-rotate/internal";
import { RrnnError } from "@rrnn/core/errors";
import type { DescribedFace, Engine } from "../engine";

/**
 * A photo, which stands for its subject, or one face of a photo. `box` is as `detect`, `identify` and `cluster` give
 * it. A face fits the box when their intersection is at least 0.3 of their union. If none fits, the photo is refused
 * with `NO_FACE`, and if the best leads the next by less than 0.3, with `NO_CLEAR_SUBJECT`.
 */
export type Portrait<Input> = Input | { photo: Input; box: Box };

/** The chosen face overlaps the box by this much, and by this much more than any other face does. */
const CLEAR_OVERLAP = 0.3;

/** Either field is enough, so that a missing box is refused and not taken to mean the subject. */
function isChosen<Input>(portrait: Portrait<Input>): portrait is { photo: Input; box: Box } {
  return typeof portrait === "object" && portrait !== null && ("photo" in portrait || "box" in portrait);
}

export const photoOf = <Input>(portrait: Portrait<Input>): Input => (isChosen(portrait) ? portrait.photo : portrait);

/** The portrait as it is now, whatever its owner then does to the buffer, canvas or box. */
export function snapshotPortrait<Input>(engine: Engine<Input>, portrait: Portrait<Input>): Portrait<Input> {
  const photo = engine.snapshot?.(photoOf(portrait)) ?? photoOf(portrait);
  if (!isChosen(portrait)) return photo;
  // By name, as a DOMRect has no fields of its own to spread.
  const { x, y, width, height } = portrait.box ?? {};
  return { photo, box: { x, y, width, height } };
}

export async function describePortrait<Input>(
  engine: Engine<Input>,
  portrait: Portrait<Input>,
  signal?: AbortSignal,
): Promise<DescribedFace> {
  if (!isChosen(portrait)) return (await engine.describe(portrait, { select: "subject", signal }))[0];
  const { photo, box } = portrait;
  const numbers = [box?.x, box?.y, box?.width, box?.height];
  if (photo === undefined || !numbers.every(Number.isFinite) || box.width <= 0 || box.height <= 0) {
    const form = "{ photo, box: { x, y, width, height } }";
    throw new RrnnError("INVALID_ARGUMENT", `One face of a photo is given as ${form}, in pixels.`);
  }
  const [best, next] = (await engine.describe(photo, { signal }))
    .map((face) => ({ face, overlap: overlapOf(face.box, box) }))
    .sort((a, b) => b.overlap - a.overlap);
  const file = engine.label(photo);
  const refuse = (code: RrnnError["code"], what: string): never => {
    const message = `${file ?? "The photo"} shows ${what} the box ${numbers.map(Math.round)}. Give the box of one face.`;
    throw new RrnnError(code, message, { file });
  };
  if (!best || best.overlap < CLEAR_OVERLAP) refuse("NO_FACE", "no face that fits");
  if (next && best.overlap - next.overlap < CLEAR_OVERLAP) refuse("NO_CLEAR_SUBJECT", "several faces in");
  return best.face;
}
