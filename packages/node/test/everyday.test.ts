// The shipped files were fitted on all of FairFace, so its toddlers show here that they are wired in, not how good they are.

import { euclidean } from "@rrnn/core/internal";
import { pairRates } from "@rrnn/experiments/internal";
import { RATES, Rule } from "@rrnn/filter-match/internal";
import { createGallery, createRecognizer, MODELS } from "@rrnn/node";
import sharp from "sharp";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { fixture } from "../../../test/released/shared";
import { hasData, toddlers } from "../../../test/support/data";
import { portrait } from "../../../test/support/faces";

const recognizer = await createRecognizer();
afterAll(() => recognizer.close());

const blurred = async (person, sigma) => (await portrait(person)).blur(sigma).jpeg().toBuffer();

test.each([3, 5, 6])("three people under a blur of %i px are not taken for each other", async (sigma) => {
  const photos = await Promise.all([0, 1, 2].map((person) => blurred(person, sigma)));
  for (const [at, photo] of photos.entries()) {
    expect((await recognizer.verify(photo, photos[(at + 1) % 3], { select: "central" })).same).toBe(false);
  }
});

test("a soft photo still matches a sharp one", async () => {
  expect((await recognizer.verify(await blurred(0, 3), await blurred(0, 0.3), { select: "central" })).same).toBe(true);
});

const shrunk = async (photo, width, kernel?) => sharp(await photo.resize(width, width, { kernel }).png().toBuffer());
const DEGRADED = {
  blurred: [(photo, sigma) => photo.blur(sigma), [0.3, 2.5, 4, 6]],
  "too dark": [(photo, gain) => photo.linear(gain, 0), [1, 0.25, 0.12, 0.06]],
  "too small": [(photo, width) => photo.resize(width), [250, 80, 56, 40]],
  pixelated: [
    async (photo, width) => (await shrunk(photo, width)).resize(250, 250, { kernel: "nearest" }),
    [250, 56, 40, 28],
  ],
};
const central = async (photo, method = "embed") =>
  (await recognizer[method](await (await photo).jpeg({ quality: 90 }).toBuffer(), { select: "central" }))[0];

describe.each(["embed", "detect"])("the quality from %s", (method) => {
  test.each(Object.entries(DEGRADED))(
    "falls steadily as a face gets %s, and says so",
    async (flaw, [change, amounts]) => {
      const grades = [];
      for (const amount of amounts) {
        grades.push(
          await Promise.all([0, 1, 2].map(async (person) => central(change(await portrait(person), amount), method))),
        );
      }
      const means = grades.map((faces) => faces.reduce((sum, { quality }) => sum + quality / 3, 0));
      expect(means).toEqual(means.toSorted((a, b) => b - a));
      expect(means[0] - means[3]).toBeGreaterThan(0.2);
      expect(grades[0].flatMap(({ flaws }) => flaws)).toEqual([]);
      // The pixels alone can miss a flaw that the base features show, and often miss pixelation.
      const named = grades[3].filter(({ flaws }) => flaws.includes(flaw));
      expect(named.length).toBeGreaterThanOrEqual(method === "embed" ? 3 : flaw === "pixelated" ? 1 : 2);
    },
  );
});

test("a hopeless face is refused at enrolment with its cause, and nothing is stored", async () => {
  const gallery = createGallery();
  const { photos } = await recognizer.enroll(gallery, "Ada", await blurred(0, 7));
  expect(photos).toMatchObject([
    { status: "refused", error: { code: "POOR_FACE", message: expect.stringContaining("blurred") } },
  ]);
  expect(await gallery.list()).toEqual([]);
});

test("levelling changes the base vector of a dark face only, and brings it nearer to the bright one", async () => {
  const first = await createRecognizer({ model: "rrnn-1" });
  onTestFinished(first.close);
  const embedder = { ...MODELS["rrnn-1"].embedder, levelling: MODELS["rrnn-2"].embedder.levelling };
  const levelled = await createRecognizer({ model: { extends: "rrnn-2", embedder } });
  onTestFinished(levelled.close);
  const [bright, dark] = await Promise.all(
    [1, 0.1].map(async (gain) => (await portrait(0)).linear(gain, 0).png().toBuffer()),
  );
  const vectorOf = async ({ engine }, photo) => (await engine.describe(photo, { select: "central" }))[0].vector;
  const stored = await vectorOf(first, bright);
  expect(euclidean(await vectorOf(levelled, bright), stored)).toBeLessThan(1e-3);
  expect(euclidean(await vectorOf(levelled, dark), stored)).toBeLessThan(
    0.8 * euclidean(await vectorOf(first, dark), stored),
  );
});

describe.skipIf(!hasData("fairface"))("different toddlers", () => {
  const faces = [];
  beforeAll(async () => {
    for (const file of toddlers(80)) faces.push(...(await recognizer.engine.describe(file)).slice(0, 1));
  });
  async function falseMatches(options) {
    const { engine, close } = await createRecognizer({ ...options, workers: 0 });
    const embeddings = await engine.model.head.apply(faces).finally(close);
    const compared = embeddings.map((embedding, at) => ({ person: `${at}`, file: `${at}`, embedding }));
    return pairRates(new Rule(engine.model.calibration, RATES.pair), compared).falseMatches;
  }

  test("match under rrnn-1, and not by default", async () => {
    expect(await falseMatches({ model: "rrnn-1" })).toBeGreaterThan(0.4);
    expect(await falseMatches({})).toBeLessThan(0.003);
  });

  test.each(["builtin:pose", ...["pose.model", "fc1.model", "thresholds.model"].map(fixture)])(
    "do not match under the first release's head %s either",
    async (head) => expect(await falseMatches({ head })).toBeLessThan(0.003),
  );
});
