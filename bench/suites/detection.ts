// Finding faces alone, beside OpenCV's YuNet. Ours also gives each face its pose and quality, and looks for turned ones.

import { fileURLToPath } from "node:url";
import { YUNET_SCORE } from "../detection/yunet";
import { type Photos, sampleOf, timePhotos, withFaces } from "../photos/one-at-a-time";
import { condaPython } from "../support/conda";
import { dataSet, missing, type Suite } from "../support/suite";

const YUNET = fileURLToPath(new URL("../detection/yunet.py", import.meta.url));
const WARM_UPS = 4;
const SETS = [
  { set: "lfw", count: 50, kind: "portraits of 250 px" },
  { set: "wider", count: 24, kind: "WIDER FACE photos of 1,024 px" },
];

export const suite: Suite = {
  contenders: {
    async ours(photos: Photos) {
      const { createRecognizer } = await import("@rrnn/node");
      const recognizer = await createRecognizer();
      return timePhotos(photos, (jpeg) => recognizer.detect(jpeg));
    },
  },
  async *rows(bench) {
    const model = dataSet("onnx/face_detection_yunet_2023mar.onnx");
    const python = condaPython("opencv", ["py-opencv", "libopencv=*=headless*"]);
    for (const { set, count, kind } of SETS) {
      const files = sampleOf(set, count + WARM_UPS);
      const photos = { warmUp: files.slice(0, WARM_UPS), files: files.slice(WARM_UPS) };
      const ours = await bench.measure("ours", photos);
      const theirs = python
        ? await bench.command(python, [YUNET, JSON.stringify({ model, score: YUNET_SCORE, photos })])
        : missing("no OpenCV (it needs micromamba)");
      yield {
        feature: "JPEG to boxes",
        interface: "library",
        size: withFaces(`${count} ${kind}`, ours),
        unit: "ms",
        ours: ours("ms"),
        peer: withFaces("OpenCV's YuNet", theirs),
        theirs: theirs("ms"),
      };
    }
  },
};
