// For those who write a Backend: the checks and errors that the built-in ones share.

export {
  checkComputation,
  checkInputs,
  checkStateWrite,
  checkTensors,
  checkUpdates,
  closedError,
  foreignStateError,
  type Shapes,
  sameShape,
  shapeInState,
  sizeOf,
  stepError,
} from "./backend/checks";
export { mapValues } from "./backend/records";
export { inTfjsScope, keepingActiveBackend } from "./backend/tfjs-scope";
