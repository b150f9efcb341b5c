// How each family of embedders wants its faces cut and its pixels scaled.

import type { Landmarks, Point } from "@rrnn/align-rotate";
import { type Alignment, mapLandmarks } from "@rrnn/align-rotate/internal";
import { RrnnError } from "@rrnn/core/errors";
import { check, checkOptions, is } from "@rrnn/core/internal";
import { ARCFACE_CROP } from "../manifest/arcface";

/** Channel `c` of the network's input is `(byte - mean[c]) / divisor[c]`, with the channels in the stated order. */
export interface InputConvention extends Alignment {
  channels: "rgb" | "bgr";
  /** One number stands for all three channels. */
  mean: number | readonly [number, number, number];
  divisor: number | readonly [number, number, number];
}

/** A preset, a convention of your own, or a preset with some of its fields replaced. */
export interface EmbedderDescription extends Partial<InputConvention> {
  /**
   * How a published model wants its input.
   *
   * - `arcface` and `auraface`: 112 pixels on ArcFace's five points, RGB, `(x - 127.5) / 127.5`, as in InsightFace's
   *   `arcface_onnx.py` and `face_align.py`. Models that were converted from MXNet scale their own pixels. As in
   *   InsightFace, they are known by the names of their first nodes, and get 0 to 255.
   * - `sface`: the same crop, RGB from 0 to 255, as in OpenCV's `face_recognize.cpp`.
   * - `vggface`: 224 pixels, BGR less the mean of its authors' Caffe demo. They give no alignment, so the crop is ours.
   */
  preset?: EmbedderPreset;
  /** The output that holds the embedding, where the model has several. */
  output?: string;
}

const ARCFACE: InputConvention = { ...ARCFACE_CROP, channels: "rgb", mean: 127.5, divisor: 127.5 };

export const EMBEDDER_PRESETS = {
  arcface: ARCFACE,
  auraface: ARCFACE,
  sface: { ...ARCFACE, mean: 0, divisor: 1 },
  vggface: {
    size: 224,
    // Its makers give no template, only a loose box around the face. This one frames a face in that way.
    template: {
      leftEye: { x: 0.345, y: 0.4 },
      rightEye: { x: 0.655, y: 0.4 },
      nose: { x: 0.5, y: 0.575 },
      leftMouth: { x: 0.37, y: 0.745 },
      rightMouth: { x: 0.63, y: 0.745 },
    },
    channels: "bgr",
    mean: [93.594, 104.7624, 129.1863],
    divisor: 1,
  },
} as const satisfies Record<string, InputConvention>;

export type EmbedderPreset = keyof typeof EMBEDDER_PRESETS;
export const EMBEDDER_PRESET_NAMES = Object.keys(EMBEDDER_PRESETS) as EmbedderPreset[];

const inCrop = is.between(0, 1);
const point = is.objectWith<Point>({ x: inCrop, y: inCrop }, "{ x, y } in fractions of the crop's side");
const oneOrThree = (item: is.Schema<number>): is.Schema =>
  is.depending<unknown>((value) => (Array.isArray(value) ? is.listOf(item, 3, 3) : item));

const CONVENTION: is.Options<InputConvention> = {
  size: is.whole(1, 1024),
  template: is.objectWith<Landmarks>({
    leftEye: point,
    rightEye: point,
    nose: point,
    leftMouth: point,
    rightMouth: point,
  }),
  channels: is.oneOf(["rgb", "bgr"]),
  mean: oneOrThree(is.number),
  divisor: oneOrThree(is.positive),
};

export function perChannel(value: InputConvention["mean"]): readonly number[] {
  return Array.isArray(value) ? value : [value, value, value].map((each) => each as number);
}

/** The description's convention, checked. `defaults` replace fields of the preset, but not of the description. */
export function conventionOf(
  description: EmbedderDescription,
  defaults: Partial<InputConvention> = {},
): InputConvention {
  checkOptions("An embedder's description", description, {
    preset: is.oneOf(EMBEDDER_PRESET_NAMES),
    output: is.text,
    ...CONVENTION,
  });
  const base: Partial<InputConvention> = description.preset
    ? { ...EMBEDDER_PRESETS[description.preset], ...defaults }
    : {};
  const field = <Name extends keyof InputConvention>(name: Name): InputConvention[Name] => {
    const value = (description as Partial<InputConvention>)[name] ?? base[name];
    if (value !== undefined) return check(name, value, CONVENTION[name]) as InputConvention[Name];
    const [presets, fields] = [EMBEDDER_PRESET_NAMES.join(", "), Object.keys(CONVENTION).join(", ")];
    throw new RrnnError("INVALID_ARGUMENT", `An embedder needs a preset (${presets}), or else all of ${fields}.`);
  };
  const template = field("template");
  if (template.leftEye.x >= template.rightEye.x) {
    throw new RrnnError("INVALID_ARGUMENT", "template.leftEye must be the eye on the left of the crop.");
  }
  return {
    size: field("size"),
    template: mapLandmarks(template, ({ x, y }) => ({ x, y })),
    channels: field("channels"),
    mean: perChannel(field("mean")) as [number, number, number],
    divisor: perChannel(field("divisor")) as [number, number, number],
  };
}
