// A base embedder that sets the features of several networks side by side.

import type { Face, Picture } from "@rrnn/align-rotate";
import { levelExposure, ramp, together, type View } from "@rrnn/align-rotate/internal";
import { RrnnError } from "@rrnn/core/errors";
import type { Embedder } from "../embedder";
import { RRNN_1 } from "../manifest/built-in";
import type { JoinedEmbedderSpec } from "../manifest/types";
import { viewOf } from "./crops";
import { variantOf } from "./variant";
import { loadNetwork, type ModelSource } from "./weights";

export async function loadJoinedEmbedder(spec: JoinedEmbedderSpec, source: ModelSource): Promise<Embedder> {
  const networks = await Promise.all(spec.networks.map((network) => loadNetwork(network, ["features"], source)));
  const total = spec.networks.reduce((sum, { dimensions }) => sum + dimensions, 0);

  const featuresOf = async (picture: Picture, face: Face, index: number): Promise<Float32Array> => {
    const { file, dimensions, crop, surround, mirrorWidening } = spec.networks[index];
    const look = async (view: View): Promise<Float32Array> => {
      const drawn = picture.draw(view, surround);
      const { data } = (await networks[index].run(spec.levelling ? levelExposure(drawn, spec.levelling) : drawn))
        .features;
      if (data.length === dimensions) return data;
      throw new RrnnError("SHAPE_MISMATCH", `${file} gives ${data.length} values, not the manifest's ${dimensions}.`);
    };
    const share = 0.5 * ramp(Math.abs(face.yaw), spec.mirror.from, spec.mirror.to);
    const view = viewOf(face, crop);
    const [plain, mirrored] = await Promise.all([
      look(view),
      share > 0 && look({ ...view, span: mirrorWidening * view.span, mirrored: true }),
    ]);
    return mirrored ? plain.map((value, at) => value + share * (mirrored[at] - value)) : plain;
  };
  const embedFace = async (picture: Picture, face: Face): Promise<Float32Array> => {
    const vector = new Float32Array(total);
    let offset = 0;
    for (const part of await Promise.all(networks.map((_, index) => featuresOf(picture, face, index)))) {
      vector.set(part, offset);
      offset += part.length;
    }
    return vector;
  };
  return {
    id: spec.id,
    variant: variantOf(spec, RRNN_1.embedder),
    dimensions: total,
    embed: (picture, faces) => together(faces, (face) => embedFace(picture, face)),
    async dispose() {
      await Promise.all(networks.map((network) => network.dispose()));
    },
  };
}
