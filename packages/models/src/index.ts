export type { Embedder } from "./embedder";
export * from "./heads/index";
export * from "./own/index";
export * from "./pretrained/index";
