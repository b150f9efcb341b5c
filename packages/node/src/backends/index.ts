export { BACKEND_NAMES, type BackendName, type BackendOptions, createBackend } from "./create";
export { type BackendStatus, listBackends } from "./list";
