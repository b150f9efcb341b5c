import { Kernel } from "./search/kernel";
import { floatStride, type IndexedFace, toFloatRecords, widthOf } from "./search/records";

/** Calls `visit` for each face with its squared distances to the faces before it. The array is used again. */
export function forEachRow(faces: readonly IndexedFace[], visit: (row: number, squares: Float32Array) => void): void {
  if (faces.length < 2) return;
  const dimensions = faces[0].embedding.length;
  const kernel = new Kernel();
  const stride = floatStride(dimensions);
  // The kernel takes whole fours of records, and a record as a lone query.
  const { records, out } = kernel.allocateAll({ records: (faces.length + 3) * stride, out: (faces.length + 3) * 4 });
  kernel.bytes.set(toFloatRecords(faces, dimensions), records);
  for (let row = 1; row < faces.length; row++) {
    kernel.run.floatDistances(records + row * stride, 1, records, row, widthOf(dimensions), out);
    visit(row, kernel.floats.subarray(out / 4, out / 4 + row));
  }
}
