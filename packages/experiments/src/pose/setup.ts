// What the pose evaluations share: their options, and the features and methods that follow from them.

import type { Backend } from "@rrnn/core";
import type { TaskOptions } from "@rrnn/core/contracts";
import { checkOptions, is, type SampleOptions } from "@rrnn/core/internal";
import type { Sample } from "@rrnn/datasets";
import type { Engine } from "@rrnn/recognizer";
import type { CacheOptions } from "../common/cache";
import { CACHED_TASK, type Extractions, extractFeatures } from "../common/features";
import { poseMethods } from "./methods";
import { engineFor, FEATURE_SPACES, type FeatureSpace } from "./spaces";
import type { Method } from "./types";

export interface PoseOptions extends TaskOptions, CacheOptions {
  /** Default: embedding. */
  features?: FeatureSpace;
  /** RRNN's options. By default a fifth of the training people validate, and it trains until their loss stops falling. */
  training?: SampleOptions;
  /** More weights of f2 to try beside the paper's 0.1. Default: 0 and 1. */
  alphas?: readonly number[];
  /** Also trains an RRNN that aims straight at frontal, past the poses between. Default: true. */
  oneJump?: boolean;
}

export async function setUp(
  engine: Engine<string>,
  backend: Backend,
  photos: readonly Sample[],
  options: PoseOptions,
): Promise<{ space: FeatureSpace; features: Extractions; methods: Map<string, Method> }> {
  checkOptions("A pose evaluation", options, {
    features: is.oneOf(FEATURE_SPACES),
    training: is.anything,
    alphas: is.listOf(is.notNegative),
    oneJump: is.flag,
    ...CACHED_TASK,
  });
  const { features: space = "embedding", training, alphas = [0, 1], oneJump = true, ...extraction } = options;
  const files = photos.map(({ file }) => file);
  const features = await extractFeatures(engineFor(space, engine), files, extraction);
  const methods = poseMethods(backend, { ...training, signal: options.signal }, { alphas, oneJump });
  return { space, features, methods };
}
