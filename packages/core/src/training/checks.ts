import { RrnnError } from "../errors";

const RULES = {
  "a number above 0": (value: number): boolean => Number.isFinite(value) && value > 0,
  "a number, 0 or more": (value: number): boolean => Number.isFinite(value) && value >= 0,
  "a number from 0 to below 1": (value: number): boolean => Number.isFinite(value) && value >= 0 && value < 1,
  "a whole number": (value: number): boolean => Number.isInteger(value),
  "a whole number above 0": (value: number): boolean => Number.isInteger(value) && value > 0,
  "a whole number, 0 or more": (value: number): boolean => Number.isInteger(value) && value >= 0,
};

const show = (value: unknown): string => (typeof value === "string" ? JSON.stringify(value) : String(value));

export function checkNumber(name: string, value: number, rule: keyof typeof RULES): number {
  if (RULES[rule](value)) return value;
  throw new RrnnError("INVALID_ARGUMENT", `${name} must be ${rule}, not ${show(value)}.`);
}

export function checkChoice<T extends string>(name: string, value: T, choices: readonly T[]): T {
  if (choices.includes(value)) return value;
  throw new RrnnError("INVALID_ARGUMENT", `${name} must be ${choices.join(" or ")}, not ${show(value)}.`);
}

export function allFinite(values: ArrayLike<number>): boolean {
  for (let index = 0; index < values.length; index++) if (!Number.isFinite(values[index])) return false;
  return true;
}
