import { RrnnError } from "@rrnn/core/errors";
import type { Value } from "../graph/value";

/** Turns one tfjs kernel call into ONNX operators. Each kernel states the type of its own attributes. */
export type Kernel = (inputs: Record<string, Value>, attributes: never) => Value | Value[];

/** Kernels by their tfjs names. */
export type Kernels = Record<string, Kernel>;

export function unsupported(what: string): RrnnError {
  return new RrnnError("UNSUPPORTED_OP", `The onnx backend lacks ${what}.`);
}
