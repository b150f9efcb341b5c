// The pose recipes, on an engine whose faces are made up, so that what can be learned is known.

import { execFileSync } from "node:child_process";
import { basename } from "node:path";
import { encodeRrnn, trainPoseRrnn, trainVideoRrnn } from "@rrnn/core";
import { createRandom } from "@rrnn/core/contracts";
import { RrnnError } from "@rrnn/core/errors";
import { unitLength } from "@rrnn/core/internal";
import { evaluateMultiPie, trainPoseHead, trainPoseHeadOnVideos } from "@rrnn/experiments";
import { poseReport } from "@rrnn/experiments/internal";
import { calibrate, createGallery, thresholdFor } from "@rrnn/filter-match";
import { loadHeadFile } from "@rrnn/models/internal";
import { createBackend } from "@rrnn/node";
import { describe, expect, test } from "vitest";
import { hasProgram } from "../../../test/support/data";
import { scratchFolder } from "../../../test/support/files";
import { renderReport } from "../src/common/report";

const scratch = scratchFolder();
const backend = await createBackend("onnx", { threads: 1 });
const base = { id: "made-up", dimensions: 32 };
const CAMERAS = { "080": -45, "130": -30, "140": -15, "051": 0, "050": 15, "041": 30, "190": 45 };
const training = { epochs: 40, learningRate: 0.005 };

/** 24 values are the person. The other 8 are noise, which grows as the head turns. */
function faceOf(person: number, yaw: number) {
  const [who, noise] = [createRandom(person), createRandom(1e6 + person * 1000 + yaw)];
  const vector = new Float32Array(32).map((_, i) =>
    i < 24 ? who.normal() + 0.1 * noise.normal() : (noise.normal() * yaw) / 12,
  );
  return { vector: unitLength(vector), yaw: yaw + 4 };
}

const fileOf = (person: number, camera: string) => `${String(person).padStart(3, "0")}_01_01_${camera}_07.png`;
const engine = {
  model: base,
  concurrency: 1,
  async describe(file: string) {
    const [person, , , camera] = basename(file).split("_");
    if (person === "201" && camera === "080") throw new RrnnError("NO_FACE", "No face.");
    return [faceOf(Number(person), CAMERAS[camera])];
  },
} as never;
const photosOf = (people: number[], cameras = Object.keys(CAMERAS)) =>
  people.flatMap((person) => cameras.map((camera) => ({ person: `${person}`, file: fileOf(person, camera) })));
const range = (from: number, count: number) => Array.from({ length: count }, (_, index) => from + index);

describe("a pose head", () => {
  test("learns from estimated yaws, names turned faces, and leaves strangers unknown", async () => {
    const trained = await trainPoseHead(engine, backend, photosOf(range(1, 150)), { cache: false, training });
    expect(trained.trainedOn).toEqual({
      people: 120,
      faces: 840,
      yaws: [-30, 0, 30, 60],
    });
    expect(trained.heldOut).toMatchObject({ people: 30, gain: true });

    const { head, calibration } = await loadHeadFile(encodeRrnn(trained.model), backend, base);
    const model = { ...base, head, calibration };
    const gallery = createGallery();
    await gallery.add(
      model,
      range(300, 50).map((person) => ({ name: `${person}`, ...faceOf(person, 0) })),
    );
    const namesOf = async (people: number[]) =>
      (await gallery.identify(model, await head.apply(people.map((person) => faceOf(person, 15))))).map(
        ({ name }) => name,
      );
    const names = await namesOf(range(300, 50));
    expect(names.filter((name, index) => name === `${300 + index}`).length).toBeGreaterThan(40);
    expect((await namesOf(range(400, 300))).filter(Boolean).length).toBeLessThan(6);
  });

  test("carries the embedder's own thresholds over, tighter where training drew strangers together", async () => {
    const crowd = range(1000, 600).map((person) => ({ name: `${person}`, embedding: faceOf(person, 15).vector }));
    const own = calibrate(crowd);
    const calibrated = { ...(engine as object), model: { ...base, calibration: own } } as never;
    const scaleAfter = async (training: object) => {
      const { model } = await trainPoseHead(calibrated, backend, photosOf(range(1, 60)), { cache: false, training });
      const { head, calibration = own } = await loadHeadFile(encodeRrnn(model), backend, base);
      const embeddings = await head.apply(crowd.map(({ embedding }) => ({ vector: embedding })));
      const measured = calibrate(crowd.map(({ name }, index) => ({ name, embedding: embeddings[index] })));
      expect(thresholdFor(calibration, 0.001)).toBeLessThan(1.05 * thresholdFor(measured, 0.001));
      return thresholdFor(calibration, 0.001) / thresholdFor(own, 0.001);
    };
    expect(await scaleAfter({ epochs: 2 })).toBeGreaterThan(0.9);
    expect(await scaleAfter({})).toBeGreaterThan(0.8);
    expect(await scaleAfter({ ...training, hidden: 12 })).toBeLessThan(0.8);
  });

  test("learns from a few frames of each video of YouTube Faces", async () => {
    for (const { person, file } of photosOf(range(1, 14))) scratch.write(`ytf/P${person}/1/${file}`, "");
    scratch.write("ytf/splits.txt", "1, 1, P1/1, P2/1, 0\n");
    const { trainedOn, heldOut } = await trainPoseHeadOnVideos(engine, backend, scratch.path("ytf"), { cache: false });
    expect([trainedOn.people, trainedOn.faces, heldOut.people]).toEqual([4, 16, 10]);
  });

  test.skipIf(!hasProgram("ffmpeg"))("learns from the tracked frames of YouTube Celebrities", async () => {
    const source = ["-v", "error", "-f", "lavfi", "-i", "color=gray:32x32:d=1:r=10"];
    const clip = execFileSync("ffmpeg", [...source, "-c:v", "mjpeg", "-f", "matroska", "-"]);
    for (const person of range(10, 12)) scratch.write(`ytc/00${person}_01_001_p${person}.mkv`, clip);
    scratch.write("ytc/0099_01_001_empty.mkv", "");
    const point = { x: 16, y: 16 };
    const landmarks = { leftEye: point, rightEye: point, nose: point, leftMouth: point, rightMouth: point };
    const face = { box: { x: 8, y: 8, width: 16, height: 16 }, landmarks, roll: 0, quality: 1 };
    let seen = 0;
    const tracking = {
      model: { ...base, calibration: { impostors: [1e-9, 1].map((rate) => ({ rate, distance: 2 + rate })) } },
      concurrency: 1,
      detect: async () => [face],
      hold: (image) => ({ ...image, release() {} }),
      follow: async () => [face],
      async embedFaces() {
        const { vector, yaw } = faceOf(++seen, 30 * (seen % 2));
        return [{ ...face, vector, yaw, embedding: vector }];
      },
    } as never;
    const trained = await trainPoseHeadOnVideos(tracking, backend, scratch.path("ytc"), { cache: false });
    expect(trained.trainedOn).toMatchObject({ people: 2, yaws: [0, 30] });
    expect(trained.failures).toMatchObject([{ error: { code: "FILE_EMPTY" } }]);
  });

  test("says what a folder lacks", async () => {
    const train = (photos) => trainPoseHead(engine, backend, photos, { cache: false });
    await expect(train(photosOf(range(1, 5)))).rejects.toThrow("at least 12 people");
    await expect(train(photosOf(range(1, 20), ["051", "140"]))).rejects.toThrow("a frontal photo and a turned one");
  });

  test("is refused by another embedder, over another head, or when it was trained on video", async () => {
    const { model } = await trainPoseHead(engine, backend, photosOf(range(1, 12)), { cache: false });
    const load = (other: object, bytes = encodeRrnn(model)) => loadHeadFile(bytes, backend, { ...base, ...other });
    await expect(load({ id: "other" })).rejects.toThrow('"made-up", but the embedder in use is "other"');
    await expect(load({ head: { id: "newer", dimensions: 32 } })).rejects.toThrow("Train it again");
    const video = await trainVideoRrnn(backend, [{ person: "a", frames: [[1], [2]] }], { epochs: 1 });
    await expect(load({}, encodeRrnn(video.model))).rejects.toThrow("trained on video");
  });

  test("can be a model that core trained on base vectors", async () => {
    const { model } = await trainPoseRrnn(
      backend,
      [0, 30].map((yaw) => ({ ...faceOf(1, yaw), yaw, person: "a" })),
      { hidden: 5 },
    );
    const { head, calibration } = await loadHeadFile(encodeRrnn(model), backend, base);
    expect(Math.hypot(...(await head.apply([faceOf(2, 0)]))[0])).toBeCloseTo(1);
    expect(calibration).toBeUndefined();
    await expect(loadHeadFile(encodeRrnn(model), backend, { ...base, dimensions: 9 })).rejects.toThrow(
      "takes 32 values",
    );
  });
});

test("Multi-PIE's protocol gives the paper's tables, and counts a missed face as wrong", async () => {
  for (const { file } of photosOf(range(101, 140))) scratch.write(`multipie/${file}`, "");
  const result = await evaluateMultiPie(engine, backend, scratch.path("multipie"), {
    cache: false,
    training,
    alphas: [0],
  });
  expect(result.splits).toEqual({ count: 1, trainedPeople: 100, testedPeople: 40 });
  expect(result.probeYaws).toEqual([-45, -30, -15, 15, 30, 45]);
  expect(result.methods.map(({ name }) => name)).toEqual([
    "raw",
    "centred",
    "whitened",
    "RRNN",
    "RRNN, alpha 0",
    "RRNN, one jump",
  ]);
  expect(result.methods[0].byYaw[0]).toBeLessThanOrEqual(39 / 40);
  // Against a frontal gallery the noise is all on one side. Between two turned faces it hides who they are.
  expect(result.poseTable.rows[1][6]).toBeGreaterThan(0.9);
  expect(result.poseTable.rows.map((row, index) => row[index])).toEqual(Array(7).fill(null));
  expect(renderReport(poseReport(result))).toContain("count as wrong: 1");
});
