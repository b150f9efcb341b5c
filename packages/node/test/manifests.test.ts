import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { exportOnnx } from "@rrnn/backend-onnx";
import { spaceOf } from "@rrnn/filter-match/internal";
import { encodeAdaptation } from "@rrnn/models/internal";
import { weightUrls } from "@rrnn/models/internal-manifest";
import { createEngine, MODELS } from "@rrnn/node";
import * as tf from "@tensorflow/tfjs-core";
import { describe, expect, test } from "vitest";
import { rrnn } from "../../../test/support/cli";
import { portrait } from "../../../test/support/faces";
import { scratchFolder } from "../../../test/support/files";

const { root, path, write } = scratchFolder();
const photo = write("photo.png", await (await portrait(1)).png().toBuffer());
const FIRST = MODELS["rrnn-1"];
const calibration = {
  impostors: [
    { distance: 0.5, rate: 1e-4 },
    { distance: 1, rate: 0.1 },
  ],
};

async function run(model, workers = 0) {
  const engine = await createEngine({ model, workers });
  try {
    const [face] = await engine.describe(photo);
    return {
      ...face,
      space: spaceOf(engine.model),
      pipelineId: engine.pipelineId,
      calibration: engine.model.calibration,
    };
  } finally {
    await engine.close();
  }
}

function changed(change) {
  const manifest = structuredClone(FIRST);
  change(manifest);
  return manifest;
}

const first = await run("rrnn-1");

describe("a model is chosen", () => {
  test("by its space", async () => {
    for (const expected of [first, await run(undefined)]) expect(await run(expected.space)).toEqual(expected);
  });

  test("from a file, whose own files lie beside it, in a worker too", async () => {
    write("a #1/nets/finder 100%.bin", readFileSync(weightUrls().blazeface));
    const manifest = changed(({ detector }) => Object.assign(detector, { file: "nets/finder 100%.bin" }));
    const file = write("a #1/model.json", JSON.stringify(manifest));
    expect(await run(file, 1)).toEqual(first);
    expect(await run(pathToFileURL(file))).toEqual(first);
  });

  test("on the command line, where each face names its space", async () => {
    write("first.json", '{ "extends": "rrnn-1" }');
    const { lines } = await rrnn(["embed", photo, "--model", "first.json", "--json"], root);
    const embedding = Array.from(first.embedding, (value: number) => expect.closeTo(value, 4));
    expect(lines()[0].faces).toMatchObject([{ space: FIRST.space, embedding }]);
  });

  test("with a user's own embedder, and a head trained on that", async () => {
    const step = ({ image }) => ({ outputs: { out: tf.mean(image, [2, 3]) } });
    write("own/net.onnx", await exportOnnx({ name: "means", inputs: { image: { shape: [1, 3, 112, 112] } }, step }));
    const embedder = { file: "net.onnx", preset: "arcface" };
    const save = (heads) => write("own/model.json", JSON.stringify({ extends: "rrnn-1", embedder, heads }));
    const bare = await run(save([]));
    const swap = Float32Array.of(0, 1, 0, 1, 0, 0, 0, 0, 1);
    const fc1 = { "fc1.kernel": { shape: [3, 3], data: swap }, "fc1.bias": { shape: [3], data: new Float32Array(3) } };
    write("own/head.model", encodeAdaptation({ fc1, calibration }, { id: bare.space, dimensions: 3 }));
    const headed = await run(save([{ file: "head.model" }]), 1);
    expect([...headed.embedding]).toEqual([1, 0, 2].map((at) => expect.closeTo(bare.embedding[at], 5)));
    expect(headed.calibration).toEqual(calibration);
  });
});

describe("features are cached", () => {
  test("under the plain names of rrnn-1's parts", () => {
    expect(first.pipelineId).toMatch(/^blazeface\/facemesh\+judge-\w+\/auto\/\d+\/\w+$/);
  });

  test.each([
    ["the detector", (model) => Object.assign(model.detector.pixels, { scale: 1 / 100 })],
    ["the landmarker", (model) => Object.assign(model.landmarker, { span: 1.4 })],
    ["a crop", (model) => Object.assign(model.embedder.networks[1].crop, { span: 1.2 })],
  ])("apart when %s has other settings", async (_, change) => {
    const other = await run(changed(change));
    expect(other.vector).not.toEqual(first.vector);
    expect(other.pipelineId).not.toBe(first.pipelineId);
  });
});

const junk = Buffer.from("not a network");
const junkFile = {
  file: write("junk.bin", junk),
  bytes: junk.length,
  sha256: createHash("sha256").update(junk).digest("hex"),
};
const withDetector = (fields) => changed(({ detector }) => Object.assign(detector, fields));
const withNetwork = (fields) => changed(({ embedder }) => Object.assign(embedder.networks[0], fields));

test.each([
  ["rrnn-3", "INVALID_ARGUMENT", /no model "rrnn-3"\. Choose rrnn-1, rrnn-2/],
  [null, "INVALID_ARGUMENT", /no model "null"/],
  [`${FIRST.embedder.id}/default-0`, "MODEL_MISMATCH", /not "mobilefacenet-faceres-1\/default-0"/],
  [path("absent.json"), "FILE_NOT_FOUND", /absent\.json/],
  [write("cut.json", '{ "extends": '), "MODEL_DAMAGED", /cut\.json: It is not JSON/],
  [
    write("typo.json", '{ "extends": "rrnn-1", "head": [] }'),
    "INVALID_ARGUMENT",
    /typo\.json: .*no field "manifest.head"/,
  ],
  [{}, "INVALID_ARGUMENT", /detector is missing/],
  [{ extends: "rrnn" }, "INVALID_ARGUMENT", /extends must be rrnn-1 or rrnn-2, not "rrnn"/],
  [{ extends: "rrnn-1", heads: ["a.model"] }, "INVALID_ARGUMENT", /heads\[0\] must be an object, not "a.model"/],
  [
    { extends: "rrnn-1", heads: [{ file: "builtin:none" }] },
    "INVALID_ARGUMENT",
    /heads\[0\]\.file must be one of builtin:/,
  ],
  [{ extends: "rrnn-1", heads: [{ file: "absent.model" }] }, "MODEL_UNAVAILABLE", /absent\.model/],
  [
    { extends: "rrnn-1", heads: [{ file: "builtin:pose" }] },
    "MODEL_MISMATCH",
    /pose\.safetensors: .*on top of the head/,
  ],
  [withNetwork({ crop: { kind: "oval" } }), "INVALID_ARGUMENT", /networks\[0\]\.crop\.kind must be template or box/],
  [withNetwork({ dimensions: 128 }), "SHAPE_MISMATCH", /gives 192 values, not the manifest's 128/],
  [withDetector({ viewSize: "384" }), "INVALID_ARGUMENT", /detector\.viewSize must be a multiple .*, not "384"/],
  [withDetector({ sha256: "0".repeat(64) }), "MODEL_DAMAGED", /blazeface\.bin: .*SHA-256/],
  [withDetector({ maps: [{ scores: "a", offsets: "b", cell: 8 }] }), "MODEL_MISMATCH", /no output "a"/],
  [withDetector({ smallestFace: 2000 }), "INVALID_ARGUMENT", /smallestFace must be a whole number from 1 to 48/],
  [withDetector({ maps: [{ scores: "fineScores", offsets: "coarseOffsets", cell: 8 }] }), "SHAPE_MISMATCH", /maps/],
  [changed(({ landmarker }) => Object.assign(landmarker, { viewSize: 100 })), "INVALID_ARGUMENT", /multiple of 32/],
  [withDetector(junkFile), "MODEL_MISMATCH", /junk\.bin: It is not a network/],
])("wrong model %# is refused with its cause", async (model, code, cause) => {
  await expect(run(model)).rejects.toMatchObject({ code, message: expect.stringMatching(cause) });
});
