// Sliding windows over NHWC floats, in AssemblyScript. The build compiles it with and without relaxed SIMD.
//
// Sizes and offsets are in bytes. `starts` lists where each output pixel's window begins, for a multiple of four
// pixels, so every target has room for spare ones. Channels go in blocks. The last block overlaps the one before it;
// a lone block may be wider than a pixel, and then the next pixel overwrites what it spilled.
// A block's weights are its biases, its slopes, then its taps.

/** Pixels that share a pass over the weights, few enough for their inputs to stay in cache. */
const CHUNK: usize = 64;

function multiplyAdd(a: v128, b: v128, sum: v128): v128 {
  if (ASC_FEATURE_RELAXED_SIMD) return f32x4.relaxed_madd(a, b, sum);
  return f32x4.add(sum, f32x4.mul(a, b));
}

/** A slope of 1 is no activation, 0 is ReLU, and others are PReLU. The cap makes ReLU6. */
function activate(value: v128, slope: v128, cap: v128): v128 {
  const zero = f32x4.splat(0);
  return f32x4.pmin(multiplyAdd(f32x4.pmin(value, zero), slope, f32x4.pmax(value, zero)), cap);
}

function blockAt(channel: usize, pixel: usize, width: usize): usize {
  return pixel < width ? 0 : min(channel, pixel - width);
}

/** Four pixels by eight channels at a time. A window is `rows` runs of `run` bytes, `pitch` apart. */
export function convolve(
  starts: usize,
  count: usize,
  rows: usize,
  run: usize,
  pitch: usize,
  weights: usize,
  pixel: usize,
  target: usize,
  residual: usize,
  limit: f32,
): void {
  for (let chunk: usize = 0; chunk < count; chunk += CHUNK) {
    const end = min(chunk + CHUNK, count);
    for (let channel: usize = 0, block = weights; channel < pixel; channel += 32, block += 64 + rows * run * 8) {
      const first = blockAt(channel, pixel, 32);
      for (let index = chunk; index < end; index += 4) {
        const from = starts + index * 4;
        const a = load<u32>(from) as usize;
        const b = load<u32>(from, 4) as usize;
        const c = load<u32>(from, 8) as usize;
        const d = load<u32>(from, 12) as usize;
        let a0 = v128.load(block);
        let a1 = v128.load(block, 16);
        let b0 = a0;
        let b1 = a1;
        let c0 = a0;
        let c1 = a1;
        let d0 = a0;
        let d1 = a1;
        let tap = block + 64;
        for (let row: usize = 0; row < rows; row++) {
          let at = row * pitch;
          const stop = at + run;
          do {
            const low = v128.load(tap);
            const high = v128.load(tap, 16);
            let x = v128.load32_splat(a + at);
            a0 = multiplyAdd(x, low, a0);
            a1 = multiplyAdd(x, high, a1);
            x = v128.load32_splat(b + at);
            b0 = multiplyAdd(x, low, b0);
            b1 = multiplyAdd(x, high, b1);
            x = v128.load32_splat(c + at);
            c0 = multiplyAdd(x, low, c0);
            c1 = multiplyAdd(x, high, c1);
            x = v128.load32_splat(d + at);
            d0 = multiplyAdd(x, low, d0);
            d1 = multiplyAdd(x, high, d1);
            tap += 32;
            at += 4;
          } while (at < stop);
        }
        const offset = index * pixel + first;
        if (residual) {
          const other = residual + offset;
          a0 = f32x4.add(a0, v128.load(other));
          a1 = f32x4.add(a1, v128.load(other, 16));
          b0 = f32x4.add(b0, v128.load(other + pixel));
          b1 = f32x4.add(b1, v128.load(other + pixel, 16));
          c0 = f32x4.add(c0, v128.load(other + 2 * pixel));
          c1 = f32x4.add(c1, v128.load(other + 2 * pixel, 16));
          d0 = f32x4.add(d0, v128.load(other + 3 * pixel));
          d1 = f32x4.add(d1, v128.load(other + 3 * pixel, 16));
        }
        const out = target + offset;
        const cap = f32x4.splat(limit);
        const lowSlope = v128.load(block, 32);
        const highSlope = v128.load(block, 48);
        v128.store(out, activate(a0, lowSlope, cap));
        v128.store(out, activate(a1, highSlope, cap), 16);
        v128.store(out + pixel, activate(b0, lowSlope, cap));
        v128.store(out + pixel, activate(b1, highSlope, cap), 16);
        v128.store(out + 2 * pixel, activate(c0, lowSlope, cap));
        v128.store(out + 2 * pixel, activate(c1, highSlope, cap), 16);
        v128.store(out + 3 * pixel, activate(d0, lowSlope, cap));
        v128.store(out + 3 * pixel, activate(d1, highSlope, cap), 16);
      }
    }
  }
}

/** Four pixels by four channels at a time. `taps` to `tapsEnd` lists the offsets within a window. */
export function depthwise(
  starts: usize,
  count: usize,
  taps: usize,
  tapsEnd: usize,
  weights: usize,
  pixel: usize,
  target: usize,
  residual: usize,
  limit: f32,
): void {
  const cap = f32x4.splat(limit);
  for (let index: usize = 0; index < count; index += 4) {
    const from = starts + index * 4;
    const a = load<u32>(from) as usize;
    const b = load<u32>(from, 4) as usize;
    const c = load<u32>(from, 8) as usize;
    const d = load<u32>(from, 12) as usize;
    let weight = weights;
    for (let channel: usize = 0; channel < pixel; channel += 16) {
      const first = blockAt(channel, pixel, 16);
      let a0 = v128.load(weight);
      let b0 = a0;
      let c0 = a0;
      let d0 = a0;
      const slope = v128.load(weight, 16);
      weight += 32;
      let tap = taps;
      do {
        const at = first + load<u32>(tap);
        const factor = v128.load(weight);
        a0 = multiplyAdd(v128.load(a + at), factor, a0);
        b0 = multiplyAdd(v128.load(b + at), factor, b0);
        c0 = multiplyAdd(v128.load(c + at), factor, c0);
        d0 = multiplyAdd(v128.load(d + at), factor, d0);
        weight += 16;
        tap += 4;
      } while (tap < tapsEnd);
      const offset = index * pixel + first;
      if (residual) {
        const other = residual + offset;
        a0 = f32x4.add(a0, v128.load(other));
        b0 = f32x4.add(b0, v128.load(other + pixel));
        c0 = f32x4.add(c0, v128.load(other + 2 * pixel));
        d0 = f32x4.add(d0, v128.load(other + 3 * pixel));
      }
      const out = target + offset;
      v128.store(out, activate(a0, slope, cap));
      v128.store(out + pixel, activate(b0, slope, cap));
      v128.store(out + 2 * pixel, activate(c0, slope, cap));
      v128.store(out + 3 * pixel, activate(d0, slope, cap));
    }
  }
}

export function maxPool(starts: usize, count: usize, taps: usize, tapsEnd: usize, pixel: usize, target: usize): void {
  for (let index: usize = 0; index < count; index++) {
    const start = load<u32>(starts + index * 4) as usize;
    for (let channel: usize = 0; channel < pixel; channel += 16) {
      const first = blockAt(channel, pixel, 16);
      let most = v128.load(start + first);
      for (let tap = taps + 4; tap < tapsEnd; tap += 4) {
        most = f32x4.pmax(most, v128.load(start + first + load<u32>(tap)));
      }
      v128.store(target + index * pixel + first, most);
    }
  }
}
