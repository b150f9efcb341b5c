// Where this package's weights are.

import type { WEIGHT_HASHES } from "./pretrained/hashes";

export type WeightName = keyof typeof WEIGHT_HASHES | "correction" | "defaultHead" | "judge" | "pose" | "quality";

/** Each URL is spelled out, because that is how bundlers find the files. */
export function weightUrls(): Record<WeightName, URL> {
  return {
    blazeface: new URL("./weights/blazeface.bin", import.meta.url),
    correction: new URL("../fitted/correction.safetensors", import.meta.url),
    defaultHead: new URL("../fitted/default-head.safetensors", import.meta.url),
    faceboxes: new URL("./weights/faceboxes.bin", import.meta.url),
    faceboxes8: new URL("./weights/faceboxes8.bin", import.meta.url),
    faceres8: new URL("./weights/faceres8.bin", import.meta.url),
    mobilefacenet8: new URL("./weights/mobilefacenet8.bin", import.meta.url),
    facemesh: new URL("./weights/facemesh.bin", import.meta.url),
    faceres: new URL("./weights/faceres.bin", import.meta.url),
    judge: new URL("../fitted/judge.safetensors", import.meta.url),
    mobilefacenet: new URL("./weights/mobilefacenet.bin", import.meta.url),
    pose: new URL("../fitted/pose.safetensors", import.meta.url),
    quality: new URL("../fitted/quality.safetensors", import.meta.url),
  };
}
