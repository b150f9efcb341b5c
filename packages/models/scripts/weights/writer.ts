import { readFileSync } from "node:fs";
import type { Layer, StoredTensor } from "../../src/pretrained/network-file";

export interface WeightEntry {
  name: string;
  shape: number[];
  quantization?: { dtype: "float16" } | { dtype: "uint8"; scale: number; min: number };
}

export interface SourceTensor extends Omit<StoredTensor, "offset"> {
  bytes: Buffer;
}

const BYTES = { float32: 4, float16: 2, uint8: 1 };

/** Cuts a tfjs weight file into its tensors. */
export function readTfjsWeights(entries: WeightEntry[], file: string): Map<string, SourceTensor> {
  const all = readFileSync(file);
  let offset = 0;
  return new Map(
    entries.map(({ name, shape, quantization }) => {
      const encoding: StoredTensor["encoding"] =
        quantization?.dtype === "uint8"
          ? { type: "uint8", scale: quantization.scale, min: quantization.min }
          : { type: quantization?.dtype ?? "float32" };
      const start = offset;
      offset += shape.reduce((product, side) => product * side, BYTES[encoding.type]);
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

  finish(outputs: Record<string, number>): Buffer {
    const header = padded(Buffer.from(JSON.stringify({ layers: this.layers, outputs })), 0x20);
    const length = Buffer.alloc(4);
    length.writeUInt32LE(header.length);
    return Buffer.concat([length, header, ...this.#chunks]);
  }
}
