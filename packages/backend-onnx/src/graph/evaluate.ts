// Graph models work out shapes with tensors and then read them. That arithmetic on short lists is done here.

import { range, type Value } from "./value";

type Rule = (inputs: number[][], value: Value) => number[];

function pairwise(combine: (a: number, b: number) => number): Rule {
  return ([a, b]) => range(Math.max(a.length, b.length)).map((at) => combine(a[at % a.length], b[at % b.length]));
}

const RULES: Record<string, Rule> = {
  Add: pairwise((a, b) => a + b),
  Sub: pairwise((a, b) => a - b),
  Mul: pairwise((a, b) => a * b),
  Div: pairwise((a, b) => a / b),
  Floor: ([x]) => x.map(Math.floor),
  Cast: ([x], { dtype }) =>
    x.map(dtype === "bool" ? (item) => Number(item !== 0) : dtype === "float32" ? Number : Math.trunc),
  Reshape: ([x]) => x,
  Concat: (lists) => lists.flat(),
  Gather: ([x, indices]) => indices.map((index) => x[index]),
  ReduceProd: ([x]) => [x.reduce((product, item) => product * item, 1)],
  Slice: ([x, [begin], , , [step]], { shape }) => range(shape[0]).map((index) => x[begin + index * step]),
};

/** The numbers in a value, or undefined if only a run can tell. */
export function evaluate(value: Value): number[] | undefined {
  if (value.data) return Array.from(value.data as ArrayLike<number | bigint>, Number);
  const rule = value.node && RULES[value.node.op];
  if (!rule) return undefined;
  const inputs: number[][] = [];
  for (const input of value.node?.inputs ?? []) {
    const isList = input !== undefined && input.shape.length <= 1;
    const numbers = isList ? evaluate(input) : undefined;
    if (!numbers) return undefined;
    inputs.push(numbers);
  }
  return rule(inputs, value);
}
