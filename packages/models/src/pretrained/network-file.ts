// The file that each pretrained network ships as: a 32-bit header length, a JSON list of layers, then the weights.

import type { TensorData } from "@rrnn/core";
import type { ValueRange } from "@rrnn/core/backend-kit";
import { RrnnError } from "@rrnn/core/errors";

const ENCODINGS = { float32: Float32Array, float16: Float16Array, int8: Int8Array };

export interface StoredTensor {
  shape: number[];
  /** In bytes, from the end of the header. */
  offset: number;
  encoding: keyof typeof ENCODINGS;
}

export type Padding = "same" | "valid";

/** `from`, `other` and `others` count the network's input as 0 and its first layer as 1. */
export type Layer = { from: number } & (
  | {
      op: "conv" | "depthwise";
      stride: number;
      padding: Padding;
      filter: StoredTensor;
      /** A factor for each output channel, applied before `bias`. */
      scale?: StoredTensor;
      bias?: StoredTensor;
      activation?: "relu" | "relu6";
    }
  | { op: "maxPool"; size: number; stride: number; padding: Padding }
  | { op: "add"; other: number }
  | { op: "concat"; others: number[] }
  | { op: "relu" }
  | { op: "prelu"; slope: StoredTensor }
  /** Zeros after the last channel. */
  | { op: "pad"; channels: number }
  | { op: "mean" }
);

export interface NetworkHeader {
  layers: Layer[];
  outputs: Record<string, number>;
  /** By the same count, for the values that bear 8 bits. */
  ranges?: (ValueRange | null)[];
}

export interface NetworkFile extends NetworkHeader {
  read(tensor: StoredTensor): Float32Array;
}

/** `bytes` start at a multiple of four. */
export function decodeWeights(bytes: Uint8Array, { shape, offset, encoding }: StoredTensor): Float32Array {
  const count = shape.reduce((product, side) => product * side, 1);
  return new Float32Array(new ENCODINGS[encoding](bytes.buffer as ArrayBuffer, bytes.byteOffset + offset, count));
}

/** `file` must already have passed its hash check. */
export function parseNetworkFile(file: Uint8Array): NetworkFile {
  const bytes = file.byteOffset % 4 === 0 ? file : new Uint8Array(file);
  try {
    const headerEnd = 4 + new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
    const { layers, outputs, ranges }: NetworkHeader = JSON.parse(
      new TextDecoder().decode(bytes.subarray(4, headerEnd)),
    );
    const read: NetworkFile["read"] = (tensor) => decodeWeights(bytes.subarray(headerEnd), tensor);
    return { layers: [...layers], outputs: { ...outputs }, ranges, read };
  } catch (cause) {
    throw new RrnnError("MODEL_MISMATCH", "It is not a network in rrnn's own format.", { cause });
  }
}

function scaleChannels(values: Float32Array, scale: Float32Array): void {
  const channels = scale.length;
  for (let start = 0; start < values.length; start += channels) {
    for (let channel = 0; channel < channels; channel++) values[start + channel] *= scale[channel];
  }
}

/** The weights as floats, each named after its role and the index of its layer. */
export function constantsOf({ layers, read }: NetworkFile): Record<string, TensorData> {
  const constants: Record<string, TensorData> = {};
  layers.forEach((layer, index) => {
    if (layer.op === "prelu") constants[`slope${index}`] = { shape: layer.slope.shape, data: read(layer.slope) };
    if (layer.op !== "conv" && layer.op !== "depthwise") return;
    const filter = read(layer.filter);
    if (layer.scale) scaleChannels(filter, read(layer.scale));
    constants[`filter${index}`] = { shape: layer.filter.shape, data: filter };
    if (layer.bias) constants[`bias${index}`] = { shape: layer.bias.shape, data: read(layer.bias) };
  });
  return constants;
}
