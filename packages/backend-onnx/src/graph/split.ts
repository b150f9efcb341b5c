// Splits the updates of large matrices off a graph, where each row of the result needs only the same row of what is
// large. They can then be made last, a block of rows at a time, over the old values.

import { sameShape, sizeOf } from "@rrnn/core/internal";
import { dependencies, type Node, transpose, type Value } from "./value";

/** Numbers in a block: few enough to stay in the cache, and enough for a matrix product to run at full speed. */
export const BLOCK = 2 ** 21;

const ELEMENTWISE = new Set(["Add", "Sub", "Mul", "Div", "Neg", "Sqrt"]);

/** The updates of the matrices of one shape, as a graph over any number of their rows. */
export interface RowGraph {
  shape: readonly number[];
  /** Each stands for a `source` in the whole graph: for a block of its rows, or else for all of it. */
  inputs: { port: Value; source: Value; byRows: boolean }[];
  /** With `overwrites`, nothing reads the old rows once the new ones are written. */
  updates: { name: string; value: Value; overwrites: boolean }[];
}

/** For each operand, whether a block of the result needs only that block of it. Undefined if it cannot be split. */
function rowOperands({ node, shape, dtype }: Value, state: ReadonlySet<Value>): boolean[] | undefined {
  if (!node || dtype !== "float32" || shape.length !== 2 || sizeOf(shape) <= BLOCK) return undefined;
  const operands = node.inputs as Value[];
  // A factor is read across blocks or shapes, so it must not be something that gets overwritten.
  if (node.op === "Gemm") return operands.some((factor) => state.has(factor)) ? undefined : [true, false];
  const fits = operands.every((term) => sameShape(term.shape, shape) || sizeOf(term.shape) === 1);
  return fits && ELEMENTWISE.has(node.op) ? operands.map((term) => sizeOf(term.shape) > 1) : undefined;
}

/** The values that can be split, and that nothing needs whole. */
function findLate(outputs: Value[], updates: Value[], state: ReadonlySet<Value>): Map<Value, boolean[]> {
  const late = new Map<Value, boolean[]>();
  const whole = new Set<Value | undefined>(outputs);
  for (const value of dependencies([...outputs, ...updates]).reverse()) {
    const byRows = whole.has(value) ? undefined : rowOperands(value, state);
    if (byRows) late.set(value, byRows);
    if (!byRows || value.node?.op === "Gemm") for (const operand of value.node?.inputs ?? []) whole.add(operand);
  }
  return late;
}

/** A block of a product needs a block of its first factor, which must lie in one piece. */
function withRowsFirst(node: Node): Node {
  if (!node.attributes.transA) return node;
  const inputs = node.inputs.with(0, transpose(node.inputs[0] as Value, [1, 0]));
  return { ...node, inputs, attributes: { ...node.attributes, transA: 0 } };
}

function rowGraph(updates: [string, Value][], state: Record<string, Value>, late: Map<Value, boolean[]>): RowGraph {
  const inputs: RowGraph["inputs"] = [];
  const copies = new Map<Value, Value>();
  const blockOf = ({ shape, dtype }: Value): Value => ({ shape: [-1, shape[1]], dtype });
  const operand = (source: Value, byRows: boolean): Value => {
    if (source.data && !byRows) return source;
    const known =
      copies.get(source) ?? inputs.find((input) => input.source === source && input.byRows === byRows)?.port;
    if (known) return known;
    const port = byRows ? blockOf(source) : { shape: source.shape, dtype: source.dtype };
    inputs.push({ port, source, byRows });
    return port;
  };
  const { shape } = updates[0][1];
  for (const [value, byRows] of [...late].reverse()) {
    if (!sameShape(value.shape, shape)) continue;
    const node = withRowsFirst(value.node as Node);
    const operands = (node.inputs as Value[]).map((source, at) => operand(source, byRows[at]));
    copies.set(value, { ...blockOf(value), node: { ...node, inputs: operands } });
  }
  return {
    shape,
    inputs,
    updates: updates.map(([name, update]) => {
      const value = copies.get(update) as Value;
      const earlier = new Set(dependencies([value]));
      const readers = [...copies].filter(([{ node }]) => node?.inputs.includes(state[name]));
      return { name, value, overwrites: readers.every(([, reader]) => earlier.has(reader)) };
    }),
  };
}

/** Call it before `fuseProducts`: a product that adds onto a matrix first copies it, on one thread. */
export function splitUpdates(ends: Record<"state" | "outputs" | "updates", Record<string, Value>>): RowGraph[] {
  const { state, outputs, updates } = ends;
  const late = findLate(Object.values(outputs), Object.values(updates), new Set(Object.values(state)));
  const split = Object.entries(updates).filter(([, value]) => late.has(value));
  return [...Map.groupBy(split, ([, { shape }]) => String(shape)).values()].map((group) =>
    rowGraph(group, state, late),
  );
}
