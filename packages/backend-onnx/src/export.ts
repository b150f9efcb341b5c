import type { Computation } from "@rrnn/core";
import { checkComputation, checkTensors } from "@rrnn/core/backend-kit";
import { encodeModel } from "./graph/encode";
import { fuseProducts } from "./graph/fuse";
import { record } from "./recorder";

/**
 * The computation as a standard ONNX file. Its state, from any backend, is frozen at today's values, and updates are
 * left out. An output that shares its name with an input gets "_out" added. ONNX Runtime is not needed.
 */
export async function exportOnnx(computation: Computation): Promise<Uint8Array> {
  const frozen = (await computation.state?.read()) ?? {};
  const shapes = checkTensors(frozen);
  checkComputation(computation, shapes);
  const { inputs, outputs } = record(computation, shapes, frozen);
  fuseProducts(Object.values(outputs));
  return encodeModel({
    name: computation.name,
    inputs: Object.entries(inputs),
    outputs: Object.entries(outputs).map(([name, value]) => [
      Object.hasOwn(inputs, name) ? `${name}_out` : name,
      value,
    ]),
  });
}
