// A trained RRNN as plain data, and its file.

import { RrnnError } from "../errors";
import { checkWeights, decodeModelFile, encodeModelFile, type ModelFile, modelChecksum } from "../training/model-file";
import type { Weights } from "../training/types";

/** The sizes of an RRNN, and how it was trained. */
export interface RrnnSettings {
  /** The length of a feature vector. */
  inputs: number;
  hidden: number;
  /** How often a still is fed, or the length of a clip. */
  steps: number;
  /** Whether it was trained on stills, each repeated, or on clips. */
  repeated: boolean;
  alpha: number;
  beta: number;
  /** The classifier's labels. Empty when it has none. */
  classes: string[];
}

/** A trained RRNN as plain data. `loadRrnn` runs it, and `encodeRrnn` saves it. */
export interface RrnnModel {
  settings: RrnnSettings;
  /** The id of the embedder whose features it was trained on. */
  embedder?: string;
  /** U, W, b1, V, b2; G and b3 with a classifier; and the scaling, `center` and `scale`. */
  weights: Weights;
  /** Saved with the model for whatever builds on it, such as a recognizer's calibration. */
  extras?: { settings?: Record<string, unknown>; tensors?: Weights };
}

const FORMAT = { kind: "rrnn", version: 1 };
const EXTRA = "extra.";

export function weightShapes({ inputs, hidden, classes }: RrnnSettings): Record<string, number[]> {
  return {
    U: [hidden, inputs],
    W: [hidden, hidden],
    b1: [hidden],
    V: [inputs, hidden],
    b2: [inputs],
    ...(classes.length > 0 && { G: [classes.length, hidden], b3: [classes.length] }),
    center: [inputs],
    scale: [inputs],
  };
}

/** Each step is a node of the compiled graph, and a plain tanh cell forgets long before this. */
export const MAX_STEPS = 1000;

export function checkRrnn({ settings, weights }: RrnnModel): void {
  const isSize = (value: unknown): boolean => Number.isInteger(value) && (value as number) > 0;
  const valid = {
    inputs: isSize(settings?.inputs),
    hidden: isSize(settings?.hidden),
    steps: isSize(settings?.steps) && settings.steps <= MAX_STEPS,
    repeated: typeof settings?.repeated === "boolean",
    classes: Array.isArray(settings?.classes) && settings.classes.every((label) => typeof label === "string"),
  };
  const wrong = Object.entries(valid).find(([, ok]) => !ok);
  if (wrong) throw new RrnnError("MODEL_DAMAGED", `The RRNN model's setting "${wrong[0]}" is missing or not valid.`);
  checkWeights(weights, weightShapes(settings));
}

function toFile({ settings, embedder, weights, extras }: RrnnModel): ModelFile {
  const extraTensors = Object.entries(extras?.tensors ?? {}).map(([name, tensor]) => [EXTRA + name, tensor]);
  const tensors = { ...weights, ...Object.fromEntries(extraTensors) };
  return { ...FORMAT, settings: { ...settings, extras: extras?.settings }, embedder, tensors };
}

/**
 * The bytes of a safetensors file.
 *
 * Its metadata are `producer` (`rrnn`), `kind`, `version` (1), `settings` as JSON, `embedder`, and a `checksum` of all
 * of those and the tensors. If you edit a file, remove the checksum. The tensors are float32:
 *
 * | Tensor | Shape |
 * | --- | --- |
 * | `U`, `W`, `b1` | [hidden, inputs], [hidden, hidden], [hidden] |
 * | `V`, `b2` | [inputs, hidden], [inputs] |
 * | `G`, `b3`, with a classifier | [classes, hidden], [classes] |
 * | `center`, `scale` | [inputs]. The network sees `(x - center) * scale` |
 * | `extra.*` | Whatever builds on the model |
 */
export function encodeRrnn(model: RrnnModel): Uint8Array {
  checkRrnn(model);
  return encodeModelFile(toFile(model));
}

/** Reads what `encodeRrnn` wrote. */
export function decodeRrnn(bytes: Uint8Array): RrnnModel {
  const file = decodeModelFile<RrnnSettings & { extras?: Record<string, unknown> }>(bytes, FORMAT);
  const { extras, ...settings } = { ...file.settings };
  const model: RrnnModel = { settings, embedder: file.embedder, weights: {} };
  if (extras) model.extras = { settings: extras };
  for (const [name, tensor] of Object.entries(file.tensors)) {
    if (!name.startsWith(EXTRA)) model.weights[name] = tensor;
    else model.extras = { ...model.extras, tensors: { ...model.extras?.tensors, [name.slice(EXTRA.length)]: tensor } };
  }
  checkRrnn(model);
  return model;
}

/** Changes with any setting or weight. */
export function rrnnId(model: RrnnModel): string {
  return `rrnn-${modelChecksum(toFile(model))}`;
}
