export {
  BACKEND_NAMES,
  type BackendName,
  type BackendOptions,
  type BackendStatus,
  createBackend,
  listBackends,
} from "./create";
