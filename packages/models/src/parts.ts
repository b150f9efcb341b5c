// The networks of one pipeline, loaded together and freed together.

import type { Detector, Landmarker } from "@rrnn/align-rotate";
import type { Calibration, Head } from "@rrnn/core/contracts";
import type { Embedder } from "./embedder";
import { DEFAULT_MODEL } from "./manifest/built-in";
import type { Manifest } from "./manifest/types";
import { loadPretrainedDetector } from "./pretrained/detector";
import { loadPretrainedEmbedder } from "./pretrained/embedder";
import { loadPretrainedLandmarker } from "./pretrained/landmarker";
import { loadFile, type ModelSource } from "./pretrained/weights";
import { type FaceGrader, loadQuality } from "./quality";

interface CalibratedHead {
  head: Head;
  calibration?: Calibration;
}

/** An object stays its owner's. What a function loads is freed with the parts. By default, the model's own. */
export interface PartChoices {
  detector?: Detector | ((source: ModelSource) => Promise<Detector>);
  embedder?: Embedder | ((source: ModelSource) => Promise<Embedder>);
  head?: Head | ((embedder: Embedder) => Promise<CalibratedHead>);
}

export interface Parts {
  detector: Detector;
  landmarker: Landmarker;
  embedder: Embedder;
  head?: CalibratedHead;
  grader?: FaceGrader;
  rounding?: string;
  dispose(): Promise<void>;
}

export async function loadParts(source: ModelSource, choices: PartChoices = {}): Promise<Parts> {
  const { detector = loadPretrainedDetector, embedder = loadPretrainedEmbedder, head } = choices;
  const owned: Promise<{ dispose?(): unknown }>[] = [];
  const own = <Part extends object>(loading: Promise<Part>): Promise<Part> => {
    owned.push(loading);
    return loading;
  };
  const dispose = async (): Promise<void> => {
    await Promise.allSettled(owned.splice(0).map(async (part) => (await part).dispose?.()));
  };
  try {
    const networks = await Promise.all([
      typeof detector === "function" ? own(detector(source)) : detector,
      own(loadPretrainedLandmarker(source)),
      typeof embedder === "function" ? own(embedder(source)) : embedder,
    ]);
    const calibrated = typeof head === "function" ? await own(head(networks[2])) : head && { head };
    const { quality }: Manifest = source.model ?? DEFAULT_MODEL;
    const grader =
      quality && (await own(loadFile(quality, source, (bytes) => loadQuality(bytes, source.backend, networks[2]))));
    const { rounding } = source.backend;
    return {
      detector: networks[0],
      landmarker: networks[1],
      embedder: networks[2],
      head: calibrated,
      grader,
      rounding,
      dispose,
    };
  } catch (error) {
    await dispose();
    throw error;
  }
}
