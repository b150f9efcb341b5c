import { createRandom } from "@rrnn/core/contracts";

export const model = { id: "durability", dimensions: 256 };
export const FACES_EACH = 8;

export function facesOf(seed) {
  const random = createRandom(seed);
  const vector = () => Float32Array.from({ length: model.dimensions }, () => random.next() - 0.5);
  return Array.from({ length: FACES_EACH }, () => ({ name: `${seed}`, vector: vector() }));
}
