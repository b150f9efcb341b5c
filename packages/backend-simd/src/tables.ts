// The offsets that the kernels follow, as assembly/kernels.ts describes.

import type { Window } from "./graph";
import { SPARE_PIXELS } from "./kernels";
import type { Layout, Placed } from "./layout";

/** Each `together` pixels lie side by side: the last of a row overlap those before. */
export function storePixels(
  [source, target, residual = target]: [Placed, Placed, Placed?],
  { strideDown, strideAcross }: Window,
  together: number,
  layout: Layout,
): [pixels: number, count: number] {
  const [height, width, channels] = target.size;
  const across = together * Math.ceil(width / together);
  const count = height * across;
  const [sourceDown, sourceAcross] = [strideDown * source.pitch, strideAcross * source.size[2]];
  const key = [target.size, together, sourceDown, sourceAcross, target.pitch, residual.pitch].join();
  const pixels = layout.store(key, () => {
    const table = new Uint32Array(3 * (count + SPARE_PIXELS));
    for (let row = 0, at = 0; row < height; row++) {
      for (let place = 0; place < across; place++) {
        const column = place < across - together ? place : place - across + width;
        table[at++] = 4 * (row * sourceDown + column * sourceAcross);
        table[at++] = 4 * (row * target.pitch + column * channels);
        table[at++] = 4 * (row * residual.pitch + column * channels);
      }
    }
    for (let at = 3 * count; at < table.length; at++) table[at] = table[at - 3];
    return table;
  });
  return [pixels, count];
}

export function storeTaps(
  { pitch, size }: Placed,
  { height, width }: Window,
  layout: Layout,
): [start: number, end: number] {
  const offsetOf = (tap: number): number => 4 * (Math.floor(tap / width) * pitch + (tap % width) * size[2]);
  const offsets = Uint32Array.from({ length: height * width }, (_, tap) => offsetOf(tap));
  const start = layout.store(`taps ${offsets}`, () => offsets);
  return [start, start + offsets.byteLength];
}
