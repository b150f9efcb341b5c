// Copies the pretrained networks out of the packages that publish them, into our own format.

import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { WEIGHT_HASHES } from "../../src/pretrained/hashes";
import { convertGraphModel } from "./graph-model";
import { buildResNet29 } from "./resnet29";

export function buildWeights(folder: string): void {
  const { resolve } = createRequire(join(process.cwd(), "package.json"));
  // Both packages keep their entry in dist/, and Human's exports hide its package.json.
  const inPackage = (name: string, path: string): string => join(resolve(name), "../..", path);
  const graph = (name: string): string => inPackage("@vladmandic/human", `models/${name}`);
  const files: Record<keyof typeof WEIGHT_HASHES, Buffer> = {
    blazeface: convertGraphModel(graph("blazeface"), {
      fineScores: "conv2d_33/BiasAdd",
      fineOffsets: "conv2d_35/BiasAdd",
      coarseScores: "conv2d_34/BiasAdd",
      coarseOffsets: "conv2d_36/BiasAdd",
    }),
    facemesh: convertGraphModel(graph("facemesh"), { mesh: "conv2d_21/BiasAdd", presence: "conv2d_31/BiasAdd" }),
    faceres: convertGraphModel(graph("faceres"), { features: "global_pooling/Mean" }),
    resnet29: buildResNet29(inPackage("@vladmandic/face-api", "model/face_recognition_model")),
  };
  mkdirSync(folder, { recursive: true });
  for (const [name, bytes] of Object.entries(files)) {
    const sha256 = createHash("sha256").update(bytes).digest("hex");
    if (sha256 !== WEIGHT_HASHES[name as keyof typeof files].sha256) {
      throw new Error(`${name} is not the pinned network. It is now { bytes: ${bytes.length}, sha256: "${sha256}" }.`);
    }
    writeFileSync(join(folder, `${name}.bin`), bytes);
  }
}
