import * as tf from "@tensorflow/tfjs-core";
import { messageOf } from "../../errors";
import type { Backend } from "../contract";
import { countTensors } from "../tfjs-internals";
import { arithmeticCases } from "./arithmetic";
import { behaviourCases } from "./behaviour";
import type { BackendCase } from "./harness";
import { imageCases } from "./images";
import { movementCases } from "./movement";

export interface ConformanceResult {
  name: string;
  /** Absent if the case passed. */
  failure?: string;
}

/** Every case must also leave the app's tfjs as it found it. */
function asGoodGuest({ name, run }: BackendCase): BackendCase {
  return {
    name,
    async run(backend) {
      const [active, tensors] = [tf.getBackend(), countTensors()];
      await run(backend);
      if (tf.getBackend() !== active)
        throw new Error(`The active tfjs backend went from ${active} to ${tf.getBackend()}.`);
      const leaked = countTensors() - tensors;
      if (leaked !== 0) throw new Error(`The count of tensors changed by ${leaked}.`);
    },
  };
}

/** The cases, for a test runner. Run them one at a time, as they count tensors. */
export function conformanceCases(): BackendCase[] {
  return [...behaviourCases(), ...arithmeticCases(), ...movementCases(), ...imageCases()].map(asGoodGuest);
}

/**
 * Runs every case, and gives results as plain data. It checks ops against plain loops, to 2e-4, and then state, call
 * order, errors and leaks. A GPU that multiplies in TF32 or float16 may miss that tolerance.
 *
 * @example
 * ```ts
 * import { checkConformance } from "@rrnn/core/conformance";
 * import { createBackend } from "@rrnn/node";
 *
 * const results = await checkConformance(await createBackend("wasm"));
 * for (const { name, failure } of results) if (failure) console.log(name, failure);
 * console.log(`${results.filter(({ failure }) => !failure).length} of ${results.length} passed`);
 * ```
 */
export async function checkConformance(backend: Backend): Promise<ConformanceResult[]> {
  const results: ConformanceResult[] = [];
  for (const { name, run } of conformanceCases()) {
    results.push(
      await run(backend).then(
        () => ({ name }),
        (error: unknown) => ({ name, failure: messageOf(error) }),
      ),
    );
  }
  return results;
}
