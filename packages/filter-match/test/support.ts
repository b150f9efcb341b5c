import { createRandom } from "@rrnn/core/contracts";

/** People as directions, and photos as those with noise: unit vectors, like real embeddings. */
export function createWorld(dimensions: number, seed = 1) {
  const random = createRandom(seed);
  const unit = (vector: Float32Array) => {
    const length = Math.hypot(...vector);
    return vector.map((value) => value / length);
  };
  const person = () => unit(new Float32Array(dimensions).map(() => random.normal()));
  const photo = (of: Float32Array, noise = 0.5) =>
    unit(of.map((value) => value + (noise * random.normal()) / Math.sqrt(dimensions)));
  const people = (count: number) => Array.from({ length: count }, person);
  return { model: { id: "world", dimensions }, person, people, photo, random };
}

export const named = (vectors: Float32Array[]) => vectors.map((vector, at) => ({ name: `p${at}`, vector }));
export const labelled = (vectors: Float32Array[]) => vectors.map((embedding, at) => ({ name: `p${at}`, embedding }));
