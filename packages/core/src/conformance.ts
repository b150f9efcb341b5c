// The suite that every Backend must pass. It needs no Node API and no test runner, so it also runs in a page.

export type { ConformanceCase } from "./backend/conformance/harness";
export { type ConformanceResult, checkConformance, conformanceCases } from "./backend/conformance/suite";
