/** One training step's job. Every contender minimises the same loss on random vectors, with a thread for each core. */
export interface Workload {
  inputs: number;
  hidden: number;
  batch: number;
  steps: number;
  /** Above 0: clips, with a classifier (alpha 0, beta 1). Otherwise one input repeated (alpha 0.1, beta 0). */
  classes: number;
  optimizer: "sgd" | "adamw";
  /** Timed steps, after `warmUps` that are not. */
  runs: number;
  warmUps: number;
}
