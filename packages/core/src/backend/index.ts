export type {
  Backend,
  Computation,
  OnnxPort,
  OnnxProgram,
  Program,
  State,
  StepResult,
  TensorData,
  TensorSpec,
  Tensors,
  Values,
} from "./contract";
export { createTfjsBackend } from "./tfjs-backend";
