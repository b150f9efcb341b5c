// The file that each pretrained network ships as: a 32-bit header length, a JSON list of layers, then the weights.

/** Weights stay in the precision that they were published in. */
export interface StoredTensor {
  shape: number[];
  /** In bytes, from the end of the header. */
  offset: number;
  encoding: { type: "float32" } | { type: "float16" } | { type: "uint8"; scale: number; min: number };
}

export type Padding = "same" | "valid";

/** `from` and `other` count the network's input as 0 and its first layer as 1. */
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
  | { op: "maxPool" | "avgPool"; size: number; stride: number; padding: Padding }
  | { op: "add"; other: number }
  | { op: "relu" }
  | { op: "prelu"; slope: StoredTensor }
  /** Zeros after the last row, column and channel. */
  | { op: "pad"; after: [number, number, number] }
  | { op: "mean" }
);

export interface NetworkHeader {
  layers: Layer[];
  outputs: Record<string, number>;
}

export interface NetworkFile extends NetworkHeader {
  read(tensor: StoredTensor): Float32Array;
}

let halfFloats: Float32Array | undefined;

function halfFloatTable(): Float32Array {
  const table = new Float32Array(0x10000);
  for (let exponent = 0; exponent < 31; exponent++) {
    const unit = 2 ** (Math.max(exponent, 1) - 25);
    for (let fraction = 0; fraction < 1024; fraction++) {
      const bits = (exponent << 10) | fraction;
      table[bits] = (exponent ? 1024 + fraction : fraction) * unit;
      table[bits | 0x8000] = -table[bits];
    }
  }
  return table;
}

function lookUp(table: Float32Array, codes: Uint8Array | Uint16Array): Float32Array {
  const values = new Float32Array(codes.length);
  for (let index = 0; index < codes.length; index++) values[index] = table[codes[index]];
  return values;
}

/** `bytes` must already have passed its hash check. */
export function parseNetworkFile(bytes: Uint8Array): NetworkFile {
  const { buffer, byteOffset } = bytes.byteOffset % 4 === 0 ? bytes : new Uint8Array(bytes);
  const headerLength = new DataView(buffer, byteOffset).getUint32(0, true);
  const header: NetworkHeader = JSON.parse(new TextDecoder().decode(bytes.subarray(4, 4 + headerLength)));
  const read = ({ shape, offset, encoding }: StoredTensor): Float32Array => {
    const start = byteOffset + 4 + headerLength + offset;
    const count = shape.reduce((product, side) => product * side, 1);
    if (encoding.type === "float32") return new Float32Array(buffer, start, count).slice();
    if (encoding.type === "float16") {
      halfFloats ??= halfFloatTable();
      return lookUp(halfFloats, new Uint16Array(buffer, start, count));
    }
    const levels = Float32Array.from({ length: 256 }, (_, level) => level * encoding.scale + encoding.min);
    return lookUp(levels, new Uint8Array(buffer, start, count));
  };
  return { ...header, read };
}
