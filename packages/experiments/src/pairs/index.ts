export {
  evaluateCfp,
  evaluateLfw,
  evaluatePairs,
  type PairEvaluation,
  type PairOptions,
  type ProtocolResult,
} from "./evaluate";
export { pairReport } from "./report";
