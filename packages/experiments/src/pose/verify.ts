// Pair verification with each method learned again inside each fold, from CFP's other people.

import type { Backend } from "@rrnn/core";
import { createPacer } from "@rrnn/core/internal";
import { crossValidateRefitted, readCfp, readLfw, samplesOf, spreadOf, withoutPeople } from "@rrnn/datasets";
import type { PairFold, Spread } from "@rrnn/datasets/internal";
import { BASE } from "@rrnn/models/internal";
import type { FileFailure } from "@rrnn/node/internal";
import type { Engine } from "@rrnn/recognizer";
import { applyHead, distanceByFile, failuresOf } from "../common/features";
import { fitDefaultHead, labelledFeatures } from "../linear/default-head";
import { applyMethod, trainingFaces } from "./methods";
import { type PoseOptions, setUp } from "./setup";
import { type FeatureSpace, type Vectors, vectorsIn } from "./spaces";

export interface CfpPoseOptions extends PoseOptions {
  /** LFW's folder. Its pairs then show what each method costs head-on, and its people help to fit the default head. */
  lfw?: string;
}

export interface PoseVerification {
  features: FeatureSpace;
  protocols: {
    name: string;
    /** How many of the first folds had a part in choosing settings. `accuracy` and `gain` leave them out. */
    setAside: number;
    methods: { name: string; byFold: number[]; accuracy: Spread; gain: Spread }[];
  }[];
  failures: FileFailure[];
}

export async function evaluateCfpPoses(
  engine: Engine<string>,
  backend: Backend,
  folder: string,
  { lfw: lfwFolder, ...options }: CfpPoseOptions = {},
): Promise<PoseVerification> {
  const cfp = await readCfp(folder);
  const lfw = lfwFolder === undefined ? undefined : await readLfw(lfwFolder);
  const photos = [...cfp.photos, ...(lfw?.photos ?? [])];
  // CFP has no pose between profile and frontal, so every walk is one jump.
  const { space, features, methods } = await setUp(engine, backend, photos, { ...options, oneJump: false });
  const everyone = [...cfp.photos, ...withoutPeople(lfw?.photos ?? [], cfp.photos)];
  const sets = [
    { name: "CFP frontal-profile", folds: cfp.frontalProfile.folds, setAside: 3 },
    ...(lfw ? [{ name: "LFW", folds: lfw.protocol.folds, setAside: 2 }] : []),
  ];

  // The shipped head has seen these people, so it is fitted again without the tested ones.
  const embeddingsFor = async (test: PairFold): Promise<Vectors> => {
    if (engine.model.id !== BASE.id) return applyHead(engine.model.head, features);
    const head = await fitDefaultHead(backend, labelledFeatures(withoutPeople(everyone, samplesOf([test])), features));
    return applyHead(head, features).finally(() => head.dispose());
  };
  const fixed = space === "embedding" ? undefined : vectorsIn(space, features);

  const pace = createPacer(options.signal);
  const total = methods.size * sets.flatMap(({ folds }) => folds).length;
  let done = 0;
  const protocols: PoseVerification["protocols"] = [];
  for (const { name, folds, setAside: wanted } of sets) {
    const setAside = folds.length > wanted + 1 ? wanted : 0;
    const vectorsOf = new Map<PairFold, Vectors>();
    const results: PoseVerification["protocols"][number]["methods"] = [];
    for (const [methodName, method] of methods) {
      const result = await crossValidateRefitted(folds, async ({ test }) => {
        await pace();
        const vectors = vectorsOf.get(test) ?? fixed ?? (await embeddingsFor(test));
        vectorsOf.set(test, vectors);
        const faces = trainingFaces(withoutPeople(cfp.photos, samplesOf([test])), vectors, features);
        const distance = distanceByFile((await applyMethod(method, faces, vectors)).vectors);
        options.onProgress?.({ done: ++done, total, stage: "training" });
        return distance;
      });
      const byFold = result.folds.map(({ accuracy }) => accuracy);
      const gains = byFold.map((accuracy, fold) => accuracy - (results[0]?.byFold ?? byFold)[fold]);
      const [accuracy, gain] = [byFold, gains].map((values) => spreadOf(values.slice(setAside)));
      results.push({ name: methodName, byFold, accuracy, gain });
    }
    protocols.push({ name, setAside, methods: results });
  }
  return { features: space, protocols, failures: failuresOf(features) };
}
