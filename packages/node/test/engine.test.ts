import { alignFace } from "@rrnn/align-rotate";
import { createEngine } from "@rrnn/node";
import { expect, test } from "vitest";
import { portrait } from "../../../test/support/faces";

const photo = async () => (await portrait(0)).png().toBuffer();

test("a detector and an embedder of the user's own replace the pretrained ones", async () => {
  const point = (x, y) => ({ x, y });
  const template = {
    leftEye: point(0.3, 0.3),
    rightEye: point(0.7, 0.3),
    nose: point(0.5, 0.5),
    leftMouth: point(0.35, 0.7),
    rightMouth: point(0.65, 0.7),
  };
  const embedder = {
    id: "middle-pixel",
    dimensions: 3,
    embed: async (picture, faces) =>
      faces.map((face) => Float32Array.from(alignFace(picture, face, { size: 1, template }).data)),
  };
  const engine = await createEngine({ embedder });
  const [{ embedding }] = await engine.describe(await photo());
  expect(engine.model).toMatchObject({ id: "middle-pixel", head: undefined, calibration: undefined });
  // Skin is redder than it is blue.
  expect(embedding[0]).toBeGreaterThan(embedding[2]);
  await engine.close();

  const blind = await createEngine({ detector: { viewSize: 64, smallestFace: 12, detect: async () => [] } });
  await expect(blind.describe(await photo(), { select: "central" })).rejects.toMatchObject({ code: "NO_FACE" });
  await blind.close();

  const short = await createEngine({ embedder: { ...embedder, dimensions: 4 } });
  await expect(short.describe(await photo())).rejects.toThrow(/gave 1 x 3 values, not 1 x 4/);
  await short.close();
});

test("closing lets running calls finish, and refuses later ones", async () => {
  const engine = await createEngine();
  const running = engine.detect(await photo());
  await engine.close();
  expect(await running).toHaveLength(1);
  await expect(engine.detect(await photo())).rejects.toMatchObject({ code: "CLOSED" });
});

test.each([
  [{ worker: 1 }, /no option "worker"/],
  [{ detector: "yunet.onnx" }, /"detector" is \{ file/],
  [{ head: 5 }, /"head" is the path/],
  [0.6, /takes an object of options/],
  [{ workers: -1 }, /whole number/],
  [{ search: "all" }, /auto, upright, paper/],
  [{ backend: "tpu" }, /no backend "tpu"/],
])("%j is refused by name", async (options, message) => {
  await expect(createEngine(options)).rejects.toMatchObject({
    code: "INVALID_ARGUMENT",
    message: expect.stringMatching(message),
  });
});
