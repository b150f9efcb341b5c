// Where the names go: inside the picture, and clear of other faces and of each other.

import type { Box } from "@rrnn/browser";
import type { Size } from "../state";

/** In CSS pixels. A label that would be narrower than `leastWidth` when it is cut short is left out. */
const LABEL = { height: 20, gap: 3, leastWidth: 36, mostWidth: 180 };

const meet = (a: Box, b: Box): boolean =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/** `widths` are what the texts need. Each label goes below its face, above it or on its chin, as whole as it can be. */
export function placeLabels(faces: readonly Box[], widths: readonly number[], frame: Size): (Box | undefined)[] {
  const { height, gap, leastWidth, mostWidth } = LABEL;
  const taken = [...faces];
  return faces.map((face, at) => {
    const isFree = (label: Box): boolean =>
      label.y >= 0 && label.y + height <= frame.height && !taken.some((other) => other !== face && meet(label, other));
    const bottom = Math.min(face.y + face.height, frame.height);
    const tops = [bottom + gap, face.y - gap - height];
    if (face.height > 3 * height) tops.push(bottom - gap - height);
    const whole = Math.min(widths[at], mostWidth, frame.width);
    for (let width = whole; width > 0 && width >= Math.min(whole, leastWidth); width *= 0.8) {
      const x = Math.max(0, Math.min(face.x + (face.width - width) / 2, frame.width - width));
      const label = tops.map((y) => ({ x, y, width, height })).find(isFree);
      if (!label) continue;
      taken.push(label);
      return label;
    }
    return undefined;
  });
}
