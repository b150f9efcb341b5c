// Embeddings laid out as the kernel reads them: face, person, scale and squared length, then the padded features.

import { largestMagnitude, type Vector } from "../distance";

export const HEADER = 16;
/** The most rows in a cached block, and so the most float records in an index. */
export const BLOCK_ROWS = 2048;

export interface IndexedFace {
  face: number;
  person: number;
  embedding: Vector;
}

/** The kernel takes 16 features at a time. */
export const widthOf = (dimensions: number): number => Math.ceil(dimensions / 16) * 16;
export const floatStride = (dimensions: number): number => HEADER + widthOf(dimensions) * 4;
export const byteStride = (dimensions: number): number => HEADER + widthOf(dimensions);

export function toFloatRecords(faces: readonly IndexedFace[], dimensions: number): Uint8Array {
  const stride = floatStride(dimensions) / 4;
  const floats = new Float32Array(faces.length * stride);
  const words = new Uint32Array(floats.buffer);
  faces.forEach(({ face, person, embedding }, row) => {
    words[row * stride] = face;
    words[row * stride + 1] = person;
    floats.set(embedding, row * stride + HEADER / 4);
  });
  return new Uint8Array(floats.buffer);
}

/** Turns float records into ones of a byte a feature. Each has its own scale, so that nothing needs fitting. */
export function toByteRecords(floatRecords: Uint8Array, dimensions: number): Uint8Array {
  const [from, to] = [floatStride(dimensions), byteStride(dimensions)];
  const count = floatRecords.length / from;
  const records = new Uint8Array(count * to);
  const levels = new Int8Array(records.buffer);
  const floats = new Float32Array(records.buffer);
  for (let row = 0; row < count; row++) {
    const values = new Float32Array(floatRecords.buffer, floatRecords.byteOffset + row * from + HEADER, dimensions);
    const scale = Math.fround(largestMagnitude(values) / 127) || 1;
    let square = 0;
    for (let index = 0; index < dimensions; index++) {
      const level = Math.floor(values[index] / scale + 0.5);
      levels[row * to + HEADER + index] = level;
      square += level * level;
    }
    records.set(floatRecords.subarray(row * from, row * from + 8), row * to);
    floats[(row * to) / 4 + 2] = scale;
    floats[(row * to) / 4 + 3] = square * scale * scale;
  }
  return records;
}

export function withoutFaces(records: Uint8Array, stride: number, faces: ReadonlySet<number>): Uint8Array {
  const view = new DataView(records.buffer, records.byteOffset, records.length);
  const kept = new Uint8Array(records.length);
  let length = 0;
  for (let at = 0; at < records.length; at += stride) {
    if (faces.has(view.getUint32(at, true))) continue;
    kept.set(records.subarray(at, at + stride), length);
    length += stride;
  }
  return kept.subarray(0, length);
}
