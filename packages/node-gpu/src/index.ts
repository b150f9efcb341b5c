export { type CudaOptions, createCudaBackend } from "./backend";
