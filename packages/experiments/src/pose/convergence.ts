// How long a pose model trains: until it stops improving on people who are kept out of its training.

import type { PoseSample, SampleOptions } from "@rrnn/core/internal";

/** Chosen on CFP splits 01-03. At a higher rate the best epoch is one of the first, and matches worse. */
const LEARNING_RATE = 3e-4;
const VALIDATION = 0.2;
const UNTIL_CONVERGED = { epochs: 1000, patience: 10 };

/** `options`, with the defaults of pose training filled in. */
export function poseTraining(
  faces: readonly PoseSample[],
  options: SampleOptions = {},
): SampleOptions & { validation: number } {
  const people = new Set(faces.filter(({ yaw }) => yaw === 0).map(({ person }) => person));
  const { validation = people.size > 1 ? VALIDATION : 0 } = options;
  return { learningRate: LEARNING_RATE, ...(validation > 0 && UNTIL_CONVERGED), ...options, validation };
}
