// The recorded graph: a value is a constant, an input, or the result of one ONNX operator on other values.

import { sameShape } from "@rrnn/core/internal";
import { onnx } from "../../generated/onnx.js";

export type Dtype = "float32" | "int32" | "bool" | "int64" | "uint8" | "int8" | "sequence";
export type Data = Float32Array | Int32Array | Uint8Array | Int8Array | BigInt64Array;
export type Shape = readonly number[];

/** Plain numbers are ONNX integers. */
export type Attribute = number | readonly number[] | string | { float: number };

export interface Node {
  /** After its domain and a dot, if it is not a standard operator. */
  op: string;
  /** `undefined` leaves an optional input out. */
  inputs: (Value | undefined)[];
  attributes: Record<string, Attribute>;
  /** The value is the operator's second output. */
  second?: boolean;
}

export interface Value {
  readonly shape: Shape;
  readonly dtype: Dtype;
  readonly data?: Data;
  node?: Node;
}

const { FLOAT, INT32, INT64, BOOL, UINT8, INT8 } = onnx.TensorProto.DataType;
export const ELEMENT_TYPES = { float32: FLOAT, int32: INT32, int64: INT64, bool: BOOL, uint8: UINT8, int8: INT8 };

export function apply(
  op: string,
  inputs: Node["inputs"],
  shape: Shape,
  attributes: Node["attributes"] = {},
  dtype: Dtype = inputs[0]?.dtype ?? "float32",
): Value {
  return { shape, dtype, node: { op, inputs, attributes } };
}

/** An operator whose result has the shape and type of its first input. */
export function map(op: string, x: Value, attributes: Node["attributes"] = {}): Value {
  return apply(op, [x], x.shape, attributes);
}

export function constant(values: ArrayLike<number>, shape: Shape, dtype: Dtype = "float32"): Value {
  if (dtype === "int64") return { shape, dtype, data: BigInt64Array.from(Array.from(values), BigInt) };
  const type = dtype === "float32" ? Float32Array : dtype === "int32" ? Int32Array : Uint8Array;
  return { shape, dtype, data: new type(values) };
}

export function scalar(value: number, dtype: Dtype = "float32"): Value {
  return constant([value], [], dtype);
}

/** A list of sizes or axes, as operators take them. */
export function integers(values: Shape): Value {
  return constant(values, [values.length], "int64");
}

export function range(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}

/** The first input of `x`, if `op` made it. */
export function sourceOf(x: Value, op: string): Value | undefined {
  return x.node?.op === op ? x.node.inputs[0] : undefined;
}

export function cast(x: Value, dtype: keyof typeof ELEMENT_TYPES): Value {
  return x.dtype === dtype ? x : apply("Cast", [x], x.shape, { to: ELEMENT_TYPES[dtype] }, dtype);
}

export function reshape(x: Value, shape: Shape): Value {
  if (sameShape(x.shape, shape)) return x;
  if (x.data) return { ...x, shape };
  const source = sourceOf(x, "Reshape");
  if (source) return reshape(source, shape);
  return apply("Reshape", [x, integers(shape)], shape, shape.includes(0) ? { allowzero: 1 } : {});
}

export function transpose(x: Value, perm: Shape): Value {
  if (perm.every((axis, position) => axis === position)) return x;
  const source = sourceOf(x, "Transpose");
  if (source) {
    const earlier = x.node?.attributes.perm as Shape;
    return transpose(
      source,
      perm.map((axis) => earlier[axis]),
    );
  }
  return apply(
    "Transpose",
    [x],
    perm.map((axis) => x.shape[axis]),
    { perm },
  );
}

export function channelsFirst(x: Value): Value {
  return transpose(x, [0, 3, 1, 2]);
}

export function channelsLast(x: Value): Value {
  return transpose(x, [0, 2, 3, 1]);
}

/** Takes `shape` elements from `begin`, `steps` apart. */
export function slice(x: Value, begin: Shape, shape: Shape, steps: Shape = shape.map(() => 1)): Value {
  const axes = range(shape.length).filter((axis) => shape[axis] !== x.shape[axis] || steps[axis] !== 1);
  if (axes.length === 0) return x;
  const end = (axis: number): number => {
    const position = begin[axis] + shape[axis] * steps[axis];
    // ONNX counts a negative position from the end.
    return position < 0 ? -x.shape[axis] - 1 : position;
  };
  const lists = [axes.map((axis) => begin[axis]), axes.map(end), axes, axes.map((axis) => steps[axis])];
  return apply("Slice", [x, ...lists.map(integers)], shape);
}

/** Every value that `roots` depend on, each after its inputs. A loop, as long clips make deep graphs. */
export function dependencies(roots: readonly Value[]): Value[] {
  const ordered = new Set<Value>();
  const stack = [...roots].reverse();
  for (let value = stack.at(-1); value !== undefined; value = stack.at(-1)) {
    const waiting = value.node?.inputs.filter((input) => input !== undefined && !ordered.has(input)) ?? [];
    if (waiting.length === 0) ordered.add(stack.pop() as Value);
    else stack.push(...(waiting as Value[]).reverse());
  }
  return [...ordered];
}
