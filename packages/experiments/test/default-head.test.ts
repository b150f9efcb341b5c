import { createRandom } from "@rrnn/core/contracts";
import { euclidean } from "@rrnn/core/internal";
import { fitDefaultHead } from "@rrnn/experiments/internal";
import { BASE } from "@rrnn/models/internal";
import { createBackend } from "@rrnn/node";
import { expect, test } from "vitest";

const random = createRandom(4);
const draw = () => Float32Array.from({ length: BASE.dimensions }, random.normal);
const mix = (a, b, share) => a.map((value, at) => (1 - share) * value + share * b[at]);
/** On the scales of the two networks. */
const featuresOf = (values) => ({
  vector: values.map((value, at) => (at < BASE.mobilefacenet ? 5 * value : (value + 4) ** 2)),
});

// A blur that draws everyone towards one face.
const fog = draw();
const faces = Array.from({ length: 330 }, draw).flatMap((own, person) =>
  [0, 1].map(() => ({
    person: `${person}`,
    ...featuresOf(mix(own, draw(), 0.2)),
    degraded: { ...featuresOf(mix(own, fog, 0.6)), handicap: "blur", strength: 1 },
  })),
);
const [training, unseen] = [faces.slice(0, 600), faces.slice(600)];

/** How far apart blurred strangers lie, as a share of how far sharp ones do. */
async function separation(fitOn) {
  const head = await fitDefaultHead(await createBackend(), fitOn);
  const [sharp, blurred] = [await head.apply(unseen), await head.apply(unseen.map(({ degraded }) => degraded))];
  const spread = (all) => all.slice(2).reduce((sum, embedding, at) => sum + euclidean(embedding, all[at]), 0);
  expect(euclidean(sharp[0], sharp[1])).toBeLessThan(0.6 * euclidean(sharp[0], sharp[2]));
  return spread(blurred) / spread(sharp);
}

test("degraded copies teach the head to keep blurred strangers apart", async () => {
  expect(await separation(training.map(({ degraded: _, ...face }) => face))).toBeLessThan(0.8);
  expect(await separation(training)).toBeGreaterThan(0.95);
});

test.each([0, 3, 128])("fits when only %i people have a second photo", async (repeated) => {
  const few = training.map(({ vector }, at) => ({ vector, person: `${at < 2 * repeated ? at >> 1 : at}` }));
  const [a, b, stranger] = await (await fitDefaultHead(await createBackend(), few)).apply(unseen);
  expect(euclidean(a, b)).toBeLessThan(0.6 * euclidean(a, stranger));
});
