/** 0 up to `from`, 1 beyond `to`. Gradual steps keep results alike on backends that round differently. */
export function ramp(value: number, from: number, to: number): number {
  return Math.min(Math.max((value - from) / (to - from), 0), 1);
}
