import * as fc from "fast-check";
import { expect, test } from "vitest";
import { placeLabels } from "../../../examples/browser/src/view/labels";

const frame = { width: 364, height: 280 };
const whole = (min: number, max: number) => fc.integer({ min, max });
const face = fc.record({ x: whole(-10, 350), y: whole(0, 260), width: whole(8, 120), height: whole(8, 120) });
const shared = (from: number, size: number, otherFrom: number, otherSize: number) =>
  Math.max(0, Math.min(from + size, otherFrom + otherSize) - Math.max(from, otherFrom));

test("the demo's labels lie in the picture, and on no other face or label", async () => {
  await fc.assert(
    fc.property(fc.array(fc.tuple(face, whole(15, 500)), { maxLength: 10 }), (named) => {
      const faces = named.map(([box]) => box);
      const labels = placeLabels(
        faces,
        named.map(([, width]) => width),
        frame,
      );
      for (const [at, label] of labels.entries()) {
        if (!label) continue;
        const areaOn = ({ x, y, width, height }) =>
          shared(label.x, label.width, x, width) * shared(label.y, label.height, y, height);
        expect(areaOn({ x: 0, y: 0, ...frame })).toBeCloseTo(label.width * label.height);
        for (const other of [...faces.toSpliced(at, 1), ...labels.toSpliced(at, 1)])
          if (other) expect(areaOn(other)).toBe(0);
      }
    }),
    { seed: 1 },
  );
});

test("a face that fills the picture still gets its whole label", () => {
  expect(placeLabels([{ x: 0, y: 0, ...frame }], [90], frame)[0]?.width).toBe(90);
});
