export * from "./backend/index";
export { type ErrorCode, isRrnnError, RrnnError } from "./errors";
export * from "./rrnn/index";
export * from "./training/index";
