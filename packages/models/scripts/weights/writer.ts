import { readFileSync } from "node:fs";
import { decodeWeights, type Layer, type NetworkHeader, type StoredTensor } from "../../src/pretrained/network-file";

interface WeightEntry {
  name: string;
  shape: number[];
  quantization?: { dtype: "float16" };
}

export interface SourceTensor extends Omit<StoredTensor, "offset"> {
  bytes: Buffer;
}

const BYTES = { float32: 4, float16: 2 };

/** Cuts a tfjs weight file into its tensors. */
export function readTfjsWeights(entries: WeightEntry[], file: string): Map<string, SourceTensor> {
  const all = readFileSync(file);
  let offset = 0;
  return new Map(
    entries.map(({ name, shape, quantization }) => {
      const encoding = quantization?.dtype ?? "float32";
      const start = offset;
      offset += shape.reduce((product, side) => product * side, BYTES[encoding]);
      return [name, { shape, encoding, bytes: all.subarray(start, offset) }];
    }),
  );
}

function padded(bytes: Buffer, fill: number): Buffer {
  return Buffer.concat([bytes, Buffer.alloc(-bytes.length & 3, fill)]);
}

/** Collects layers and their weights into a network file. */
export class NetworkWriter {
  readonly layers: Layer[] = [];
  readonly #chunks: Buffer[] = [];
  #length = 0;

  store({ shape, encoding, bytes }: SourceTensor): StoredTensor {
    const offset = this.#length;
    const chunk = padded(bytes, 0);
    this.#chunks.push(chunk);
    this.#length += chunk.length;
    return { shape, offset, encoding };
  }

  /** Returns the number by which later layers refer to this one. */
  add(layer: Layer): number {
    return this.layers.push(layer);
  }

  finish(outputs: NetworkHeader["outputs"], ranges?: NetworkHeader["ranges"]): Buffer {
    const header = padded(Buffer.from(JSON.stringify({ layers: this.layers, outputs, ranges })), 0x20);
    const length = Buffer.alloc(4);
    length.writeUInt32LE(header.length);
    return Buffer.concat([length, header, ...this.#chunks]);
  }
}

export function valuesOf({ shape, encoding, bytes }: SourceTensor): Float32Array {
  return decodeWeights(new Uint8Array(bytes), { shape, encoding, offset: 0 });
}

export function floatTensor(values: Float32Array): SourceTensor {
  return { shape: [values.length], encoding: "float32", bytes: Buffer.from(values.buffer) };
}

/** Rounds to the nearest half-precision float, which halves a download and moves no result that we can measure. */
export function inHalfPrecision(tensor: SourceTensor): SourceTensor {
  // Float16Array would round ties to even, and so change weights that have been released.
  const codes = Uint16Array.from(valuesOf(tensor), (value) => {
    const size = Math.abs(value);
    const exponent = Math.max(-14, Math.floor(Math.log2(size)));
    const magnitude = ((exponent + 14) << 10) + Math.round(size / 2 ** (exponent - 10));
    return value < 0 || Object.is(value, -0) ? magnitude | 0x8000 : magnitude;
  });
  return { shape: tensor.shape, encoding: "float16", bytes: Buffer.from(codes.buffer) };
}
