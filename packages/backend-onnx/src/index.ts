export { createOnnxBackend } from "./backend";
export { exportOnnx } from "./export";
export type { OnnxOptions, OnnxProvider } from "./runtime";
