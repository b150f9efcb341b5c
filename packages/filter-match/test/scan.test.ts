// The scan's blocks of queries, its two builds, and its pass over a large index.

import { createRequire } from "node:module";
import { createGallery, euclidean } from "@rrnn/filter-match";
import { encodeFace, LocalIndex } from "@rrnn/filter-match/internal";
import * as fc from "fast-check";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { createWorld, named } from "./support";

describe("a full segment, part of another, and floats", () => {
  const { model, people, photo } = createWorld(70);
  const vectors = people(8192 + 2048 + 101);
  const queries = vectors.filter((_, at) => at % 35 === 0).map((person) => photo(person));
  const gallery = createGallery();
  beforeAll(() => gallery.add(model, named(vectors)).then(() => {}));

  test("answer a query in a batch exactly as they do alone", async () => {
    const cases = fc.record({ count: fc.integer({ min: 2, max: queries.length }), k: fc.constantFrom(1, 8, 50) });
    const property = fc.property(cases, async ({ count, k }) => {
      const batch = queries.slice(-count);
      const alone = await Promise.all(batch.map((query) => gallery.search(model, [query], { k })));
      expect(await gallery.search(model, batch, { k })).toEqual(alone.flat());
    });
    await fc.assert(property, { seed: 1, numRuns: 5, examples: [[{ count: queries.length, k: 2 }]] });
  });

  test("give the same people in an engine without relaxed SIMD", async () => {
    const expected = await gallery.search(model, queries, { k: 3 });
    const validate = vi.spyOn(WebAssembly, "validate").mockReturnValue(false);
    onTestFinished(() => validate.mockRestore());
    // The CommonJS build has not compiled its kernel yet.
    const plain = createRequire(import.meta.url)("@rrnn/filter-match").createGallery();
    await plain.add(model, named(vectors));
    expect(await plain.search(model, queries, { k: 3 })).toEqual(
      expected.map((row) => row.map((near) => ({ ...near, distance: expect.closeTo(near.distance, 5) }))),
    );
    expect(validate).toHaveBeenCalled();
  });
});

test("a large index finds each person, though its largest features tell nobody apart", async () => {
  const { people, photo } = createWorld(64);
  const model = { id: "offset", dimensions: 128 };
  const withOffset = (vector: Float32Array) => Float32Array.of(...new Array(64).fill(1), ...vector);
  const [crowd, sought] = [people(1000), people(32)];
  const [crowdData, soughtData] = [crowd, sought].map((all) =>
    all.map((one) => encodeFace({ vector: withOffset(one) })),
  );
  const faces = 32 * 8192;
  const idOf = (person: number) => 8191 * (person + 1);
  const state = { faces, people: faces, lastFace: faces, removals: 0 };
  const index = new LocalIndex({
    state: async () => state,
    removedBetween: async () => [],
    facesBetween: async (after, through) =>
      Array.from({ length: through - after }, (_, at) => {
        const id = after + at + 1;
        return { id, person: id, data: soughtData[id / idOf(0) - 1] ?? crowdData[id % crowd.length] };
      }),
  });
  const photos = sought.map((person) => photo(person, 0.7));
  const found = await index.search(
    model,
    state,
    photos.map(withOffset),
    { k: 1, method: "shortlist", metric: "l2" },
    {},
  );
  expect(found.map(([{ face, distance }]) => [face, distance])).toEqual(
    sought.map((person, at) => [idOf(at), expect.closeTo(euclidean(person, photos[at]), 1.5)]),
  );
});
