export { withSimdKernels } from "./backend";
