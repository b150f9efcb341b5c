// For those who write a Backend: the checks and the errors that the built-in ones share.

export {
  checkComputation,
  checkInputs,
  checkStateWrite,
  checkTensors,
  checkUpdates,
  closedError,
  foreignStateError,
  shapeInState,
  stepError,
} from "./backend/checks";
export type { ValueRange } from "./backend/contract";
