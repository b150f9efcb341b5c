import type { Image } from "@rrnn/align-rotate";
import type { TensorData } from "@rrnn/core";
import { RrnnError } from "@rrnn/core/errors";
import { type InputConvention, perChannel } from "./conventions";

/** A model's input. A dimension that it leaves open is null. */
export type OpenShape = readonly (number | null)[];

export function showShape(shape: OpenShape): string {
  return `[${shape.map((length) => length ?? "any").join(", ")}]`;
}

/** The shape in which a model takes one square RGB image: channels first or channels last. */
export function imageShape(declared: OpenShape, size: number): number[] {
  const shapes = [
    [1, 3, size, size],
    [1, size, size, 3],
  ];
  const fits = (shape: number[]): boolean =>
    declared.length === 4 && shape.every((length, axis) => (declared[axis] ?? length) === length);
  const shape = shapes.find(fits);
  if (shape) return shape;
  const ours = shapes.map(showShape).join(" or ");
  throw new RrnnError("SHAPE_MISMATCH", `The model takes ${showShape(declared)}, but it would be given ${ours}.`);
}

/** An RGB image as a network's input, in a shape from `imageShape`. */
export function toInput(
  { data: bytes }: Image,
  shape: readonly number[],
  { channels, mean, divisor }: Pick<InputConvention, "channels" | "mean" | "divisor">,
): TensorData {
  const data = new Float32Array(bytes.length);
  const planar = shape[1] === 3;
  const step = planar ? 1 : 3;
  for (let channel = 0; channel < 3; channel++) {
    const [centre, spread] = [perChannel(mean)[channel], perChannel(divisor)[channel]];
    let to = planar ? (channel * bytes.length) / 3 : channel;
    for (let from = channels === "rgb" ? channel : 2 - channel; from < bytes.length; from += 3, to += step) {
      data[to] = (bytes[from] - centre) / spread;
    }
  }
  return { shape, data };
}
