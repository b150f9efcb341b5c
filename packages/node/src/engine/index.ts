export { createEngine, createRecognizer } from "./create";
export type { EngineOptions } from "./options";
