// The pose evaluation from pixels to its words, on made-up faces in Pointing'04's layout.

import { basename } from "node:path";
import { createRandom } from "@rrnn/core/contracts";
import { evaluatePointing04, poseOverview, poseReport } from "@rrnn/experiments/internal";
import { createBackend } from "@rrnn/node";
import { expect, test } from "vitest";
import { scratchFolder } from "../../../test/support/files";
import { renderReport } from "../src/common/report";
import { findingOf, notesOnTies, overallFinding } from "../src/pose/findings";
import { poseMethods } from "../src/pose/methods";

const scratch = scratchFolder();
const backend = await createBackend("onnx", { threads: 1 });
const YAWS = [-30, -15, 0, 15, 30];

/** 4 values are the person. The other 4 are noise, which drowns them as the head turns. */
function valuesOf(person: number, yaw: number): Float32Array {
  const [who, noise] = [createRandom(person), createRandom(1e6 + person * 1000 + yaw)];
  return new Float32Array(8).map((_, at) => (at < 4 ? who.normal() : noise.normal() * (1 + Math.abs(yaw) / 15)));
}

test("learning undoes harm to pixels, and a run that is cut short says so", async () => {
  for (let person = 10; person < 40; person++) {
    for (const yaw of YAWS) scratch.write(`set/P${person}/person${person}140+0${yaw < 0 ? "" : "+"}${yaw}.jpg`, "");
  }
  const engine = {
    model: { id: "made-up" },
    concurrency: 1,
    async crop(file: string) {
      const [, person, yaw] = /person(\d\d)140\+0(.*)\.jpg/.exec(basename(file));
      const grey = [...valuesOf(Number(person), Number(yaw))].map((value) => 128 + 12 * value);
      return [{ crop: { data: Uint8ClampedArray.from(grey.flatMap((value) => [value, value, value])) } }];
    },
  } as never;
  const options = { features: "pixels", cache: false, alphas: [], oneJump: false, training: { epochs: 2 } } as const;
  const result = await evaluatePointing04(engine, backend, scratch.path("set"), options);
  expect(result.splits).toEqual({ count: 6, trainedPeople: 20, testedPeople: 10 });

  const [raw, , whitened] = result.methods;
  expect(whitened.average).toBeGreaterThan(raw.average + 0.1);
  expect(raw.byPerson).toHaveLength(30);
  expect(raw.byPerson.reduce((sum, share) => sum + share) / 30).toBeCloseTo(raw.average);
  for (const report of [poseReport(result), poseOverview([{ ...result, label: "pixels" }])]) {
    expect(renderReport(report)).toContain("worse than the linear baseline");
    expect(renderReport(report)).toContain("ended before it had converged: RRNN.");
  }
});

test("each ablation trains until it converges, and one jump differs only where there are poses between", async () => {
  const methods = poseMethods(backend, { learningRate: 0.02 }, { alphas: [1], oneJump: true });
  const learn = (name: string, yaws: number[]) => {
    const faces = Array.from({ length: 20 }, (_, person) =>
      yaws.map((yaw) => ({ person: `${person}`, yaw, vector: valuesOf(person, yaw) })),
    );
    return methods.get(name)(faces.flat(), [valuesOf(99, 30)]);
  };
  const walked = await learn("RRNN", YAWS);
  expect(walked.training.converged).toBe(true);
  expect(walked.training.epochs).toBeGreaterThan(2);
  for (const name of ["RRNN, alpha 1", "RRNN, one jump"]) {
    expect((await learn(name, YAWS)).directions).not.toEqual(walked.directions);
  }
  expect(await learn("RRNN, one jump", [0, 30])).toEqual(await learn("RRNN", [0, 30]));
});

test("the sentence follows the figures, and a lead within the noise is none", () => {
  const methodsOf = (byName: Record<string, number[]>) =>
    Object.entries(byName).map(([name, byPerson]) => ({
      name,
      byPerson,
      average: byPerson.reduce((sum, share) => sum + share) / byPerson.length,
    })) as never;
  const RRNN = [0.5, 0.6, 0.7];
  const helped = methodsOf({ raw: [0.1, 0.3, 0.2], whitened: [0.9, 0.1, 0.5], RRNN, "RRNN, one jump": RRNN });
  const harmed = methodsOf({ raw: [0.9, 0.9, 0.9], whitened: [1, 1, 1], RRNN, "RRNN, one jump": RRNN });
  expect(findingOf(helped)).toBe(
    "RRNN names 60.0% of the turned faces: better than the raw features (20.0%); level with the linear baseline (50.0%) and one jump (60.0%).",
  );
  expect(notesOnTies([helped, methodsOf({ RRNN, "RRNN, alpha 1": [0.5, 0.6, 0.8] })])).toEqual([]);
  expect(notesOnTies([methodsOf({ RRNN, "RRNN, alpha 1": RRNN })])).toHaveLength(1);
  expect(overallFinding([helped, harmed])).toBe(
    "Of 2 comparisons, RRNN is better than the raw features in 1 and worse in 1; worse than the linear baseline in 1 and better in none; level with one jump in all.",
  );
});
