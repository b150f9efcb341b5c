export { checkConformance } from "@rrnn/core/conformance";
export * as tf from "@tensorflow/tfjs-core";
export { rrnnChecks } from "../../../core/test/support/rrnn-checks";
