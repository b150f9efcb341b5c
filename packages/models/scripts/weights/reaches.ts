// The file of what the networks' channels hold on real photos, from which their 8-bit forms are made.

import { decodeModelFile, encodeModelFile } from "@rrnn/core";
import type { Reach } from "./equalise";

const FORMAT = { kind: "reaches", version: 1 };
export const REACHES_FILE = "scripts/weights/reaches.safetensors";

/** `networks` has a list for each network's name: its input's reach, and then each layer's. */
export function encodeReaches(networks: Record<string, Reach[]>): Uint8Array {
  const tensors = Object.entries(networks).flatMap(([name, reaches]) =>
    reaches.map(({ low, mean, high }, value) => [
      `${name}.${value}`,
      { shape: [3, mean.length], data: Float32Array.of(...low, ...mean, ...high) },
    ]),
  );
  return encodeModelFile({ ...FORMAT, settings: {}, tensors: Object.fromEntries(tensors) });
}

export function decodeReaches(bytes: Uint8Array, name: string, values: number): Reach[] {
  const { tensors } = decodeModelFile(bytes, FORMAT);
  return Array.from({ length: values }, (_, value) => {
    const { shape, data } = tensors[`${name}.${value}`];
    const [low, mean, high] = [0, 1, 2].map((row) => data.slice(row * shape[1], (row + 1) * shape[1]));
    return { low, mean, high };
  });
}
