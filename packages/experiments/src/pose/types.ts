import type { PoseSample } from "@rrnn/core/internal";

export type TrainingFace = PoseSample & { vector: Float32Array };

/** Learns from `faces`, and gives the new direction of each of `directions`. */
export type Method = (
  faces: TrainingFace[],
  directions: Float32Array[],
) => Promise<{ directions: Float32Array[]; training?: Training }>;

/** How long a network trained. */
export interface Training {
  /** The one whose weights were kept. */
  epochs: number;
  /** Whether the validation loss had stopped falling. */
  converged: boolean;
}
