// MediaPipe's Face Mesh, cut down to five points.

import { type Landmarker, meanPoint, type Point } from "@rrnn/align-rotate";
import { loadNetwork, type ModelSource } from "./weights";

/** Its presence logit is far surer than it has reason to be. Dividing by this puts it on the detector's scale. */
const TEMPERATURE = 4;

export async function loadPretrainedLandmarker(
  source: ModelSource,
): Promise<Landmarker & { dispose(): Promise<void> }> {
  const network = await loadNetwork("facemesh", { order: [0, 1, 2], mean: [0, 0, 0], scale: 1 / 255 }, source);
  return {
    id: "facemesh",
    viewSize: 192,
    span: 1.5,
    async fit(view) {
      const { mesh, presence } = await network.run(view);
      const point = (vertex: number): Point => ({ x: mesh.data[3 * vertex], y: mesh.data[3 * vertex + 1] });
      return {
        landmarks: {
          leftEye: meanPoint(point(33), point(133)),
          rightEye: meanPoint(point(362), point(263)),
          nose: point(1),
          leftMouth: point(61),
          rightMouth: point(291),
        },
        score: 1 / (1 + Math.exp(-presence.data[0] / TEMPERATURE)),
      };
    },
    dispose: network.dispose,
  };
}
