import { Kernel } from "./search/kernel";
import { floatStride, HEADER, type IndexedFace, toFloatRecords, widthOf } from "./search/records";

/** Calls `visit` for each face with its squared distances to the faces before it. The array is used again. */
export function forEachRow(faces: readonly IndexedFace[], visit: (row: number, squares: Float32Array) => void): void {
  if (faces.length < 2) return;
  const dimensions = faces[0].embedding.length;
  const kernel = new Kernel();
  const stride = floatStride(dimensions);
  const [records, out] = [kernel.allocate(faces.length * stride), kernel.allocate(faces.length * 4)];
  kernel.bytes.set(toFloatRecords(faces, dimensions), records);
  for (let row = 1; row < faces.length; row++) {
    kernel.run.floatDistances(records + row * stride + HEADER, records, row, widthOf(dimensions), out);
    visit(row, kernel.floats.subarray(out / 4, out / 4 + row));
  }
}
