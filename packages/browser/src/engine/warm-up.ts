import { type Detector, type Face, type Image, type Landmarker, Picture } from "@rrnn/align-rotate";
import { mapValues } from "@rrnn/core/internal";
import type { Embedder } from "@rrnn/models";
import type { LoadedPipeline } from "@rrnn/recognizer/internal";
import { adapterOf } from "../backends/adapters";

const blank = (side: number): Image => ({ width: side, height: side, data: new Uint8Array(side * side * 3).fill(128) });

const USUAL_VIEWS = [96, 128, 192, 320];

const ANY_FACE: Face = {
  box: { x: 16, y: 16, width: 96, height: 96 },
  landmarks: {
    leftEye: { x: 44, y: 48 },
    rightEye: { x: 84, y: 48 },
    nose: { x: 64, y: 68 },
    leftMouth: { x: 48, y: 88 },
    rightMouth: { x: 80, y: 88 },
  },
  score: 1,
  roll: 0,
  yaw: 0,
  quality: 1,
  flaws: [],
};

type Networks = { detector: Detector; landmarker: Landmarker; embedder: Embedder };

/** They compile what a portrait and a camera frame use. The detector's other sizes wait for a photo that needs them. */
function warmingRuns({ detector, landmarker, embedder }: Networks): (() => Promise<unknown>)[] {
  const sizes = detector.smallViewSizes?.filter((size) => USUAL_VIEWS.includes(size)) ?? [detector.viewSize];
  return [
    ...sizes.map((size) => () => detector.detect(blank(size))),
    () => landmarker.fit(blank(landmarker.viewSize)),
    () => embedder.embed(new Picture(blank(128)), [ANY_FACE]),
  ];
}

/** Makes the runs until a call comes, which would compile sooner what it needs itself, and report any failure. */
function warmWhileIdle(loaded: LoadedPipeline, networks: Networks): LoadedPipeline {
  let isIdle = true;
  const warming = (async () => {
    for (const run of warmingRuns(networks)) {
      await new Promise<void>((resume) => setTimeout(resume));
      if (isIdle) await run();
    }
  })().catch(() => {});
  const work = mapValues({ ...loaded.pipeline }, (method) => (...args: unknown[]) => {
    isIdle = false;
    return Reflect.apply(method, loaded.pipeline, args);
  });
  return {
    ...loaded,
    pipeline: { ...work, info: loaded.pipeline.info } as LoadedPipeline["pipeline"],
    async dispose() {
      isIdle = false;
      await warming;
      await loaded.dispose();
    },
  };
}

/** A GPU has to prove that it can run the networks. On one that is emulated in software, that would take minutes. */
export async function warmedUp(loaded: LoadedPipeline, networks: Networks): Promise<LoadedPipeline> {
  const { backend } = loaded;
  if (backend !== "webgl" && backend !== "webgpu") return warmWhileIdle(loaded, networks);
  if ((await adapterOf(backend)) === "hardware") for (const run of warmingRuns(networks)) await run();
  return loaded;
}
