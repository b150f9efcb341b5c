// Sliding windows over NHWC floats, in AssemblyScript. The build compiles it with and without relaxed SIMD.
//
// Sizes and offsets are in bytes. `pixels` has three offsets for each output pixel: of its window in `source`, of itself
// in `target`, and of what is added to it in `residual`. The last pixel comes five times more, to fill any tile.
// Channels go in blocks. The last block overlaps the one before it; a lone block may be wider than a pixel, and then
// the next pixel overwrites what it spilled.
// A block's weights are its biases, its slopes, then its taps.

/** Pixels that share a pass over the weights, few enough for their inputs to stay in cache. */
const CHUNK: usize = 60;
const ENTRY: usize = 12;

function multiplyAdd(a: v128, b: v128, sum: v128): v128 {
  if (ASC_FEATURE_RELAXED_SIMD) return f32x4.relaxed_madd(a, b, sum);
  return f32x4.add(sum, f32x4.mul(a, b));
}

/** Stores a sum, after its residual and its activation. A slope of 1 is none, 0 is ReLU, and others are PReLU. The cap makes ReLU6. */
function finish(sum: v128, slope: v128, cap: v128, entry: usize, target: usize, residual: usize, first: usize): void {
  if (residual) sum = f32x4.add(sum, v128.load(residual + first + load<u32>(entry, 8)));
  const zero = f32x4.splat(0);
  const activated = f32x4.pmin(multiplyAdd(f32x4.pmin(sum, zero), slope, f32x4.pmax(sum, zero)), cap);
  v128.store(target + first + load<u32>(entry, 4), activated);
}

function blockAt(channel: usize, pixel: usize, width: usize): usize {
  return pixel < width ? 0 : min(channel, pixel - width);
}

/** Six pixels by eight channels at a time, which fills x86's registers. A window is `rows` runs of `run` bytes, `pitch` apart. */
export function convolve(
  source: usize,
  pixels: usize,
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
      for (let index = chunk; index < end; index += 6) {
        const entry = pixels + index * ENTRY;
        const a = source + load<u32>(entry);
        const b = source + load<u32>(entry, 12);
        const c = source + load<u32>(entry, 24);
        const d = source + load<u32>(entry, 36);
        const e = source + load<u32>(entry, 48);
        const f = source + load<u32>(entry, 60);
        let a0 = v128.load(block);
        let a1 = v128.load(block, 16);
        let b0 = a0;
        let b1 = a1;
        let c0 = a0;
        let c1 = a1;
        let d0 = a0;
        let d1 = a1;
        let e0 = a0;
        let e1 = a1;
        let f0 = a0;
        let f1 = a1;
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
            x = v128.load32_splat(e + at);
            e0 = multiplyAdd(x, low, e0);
            e1 = multiplyAdd(x, high, e1);
            x = v128.load32_splat(f + at);
            f0 = multiplyAdd(x, low, f0);
            f1 = multiplyAdd(x, high, f1);
            tap += 32;
            at += 4;
          } while (at < stop);
        }
        const first = blockAt(channel, pixel, 32);
        const cap = f32x4.splat(limit);
        const lowSlope = v128.load(block, 32);
        const highSlope = v128.load(block, 48);
        inline.always(finish(a0, lowSlope, cap, entry, target, residual, first));
        inline.always(finish(a1, highSlope, cap, entry, target, residual, first + 16));
        inline.always(finish(b0, lowSlope, cap, entry + ENTRY, target, residual, first));
        inline.always(finish(b1, highSlope, cap, entry + ENTRY, target, residual, first + 16));
        inline.always(finish(c0, lowSlope, cap, entry + 2 * ENTRY, target, residual, first));
        inline.always(finish(c1, highSlope, cap, entry + 2 * ENTRY, target, residual, first + 16));
        inline.always(finish(d0, lowSlope, cap, entry + 3 * ENTRY, target, residual, first));
        inline.always(finish(d1, highSlope, cap, entry + 3 * ENTRY, target, residual, first + 16));
        inline.always(finish(e0, lowSlope, cap, entry + 4 * ENTRY, target, residual, first));
        inline.always(finish(e1, highSlope, cap, entry + 4 * ENTRY, target, residual, first + 16));
        inline.always(finish(f0, lowSlope, cap, entry + 5 * ENTRY, target, residual, first));
        inline.always(finish(f1, highSlope, cap, entry + 5 * ENTRY, target, residual, first + 16));
      }
    }
  }
}

/**
 * Lists the places where the window at `a` or the one at `b` is not zero. A list has where it ends, and then two offsets
 * for each place: in the window, and among a block's taps. For each choice among four lanes, `choices` has such a list.
 */
function listPlaces(a: usize, b: usize, rows: usize, run: usize, pitch: usize, choices: usize, list: usize): void {
  let end = list + 8;
  for (let row: usize = 0; row < rows; row++) {
    let offsets = i64x2.splat((((row * run * 16) as u64) << 32) | ((row * pitch) as u64));
    for (let at = row * pitch, stop = at + run; at < stop; at += 16) {
      const lanes = i32x4.bitmask(f32x4.ne(v128.or(v128.load(a + at), v128.load(b + at)), f32x4.splat(0)));
      v128.store(end, i32x4.add(offsets, v128.load(choices + lanes * 32)));
      v128.store(end, i32x4.add(offsets, v128.load(choices + lanes * 32, 16)), 16);
      end += popcnt(lanes) * 8;
      offsets = i32x4.add(offsets, i32x4(16, 256, 16, 256));
    }
  }
  store<u32>(list, end as u32);
}

/**
 * As `convolve`, but two pixels by sixteen channels, skipping the inputs that are zero for both. `run` is a multiple of
 * 16, and `lists` has room for a chunk's.
 */
export function convolveSparse(
  choices: usize,
  lists: usize,
  source: usize,
  pixels: usize,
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
    for (let channel: usize = 0, block = weights; channel < pixel; channel += 64, block += 128 + rows * run * 16) {
      for (let index = chunk, list = lists; index < end; index += 2) {
        const entry = pixels + index * ENTRY;
        const a = source + load<u32>(entry);
        const b = source + load<u32>(entry, 12);
        if (channel === 0) listPlaces(a, b, rows, run, pitch, choices, list);
        let a0 = v128.load(block);
        let a1 = v128.load(block, 16);
        let a2 = v128.load(block, 32);
        let a3 = v128.load(block, 48);
        let b0 = a0;
        let b1 = a1;
        let b2 = a2;
        let b3 = a3;
        const stop = load<u32>(list) as usize;
        for (list += 8; list < stop; list += 8) {
          const at = load<u32>(list) as usize;
          const tap = block + load<u32>(list, 4);
          const x = v128.load32_splat(a + at);
          const y = v128.load32_splat(b + at);
          let factor = v128.load(tap, 128);
          a0 = multiplyAdd(x, factor, a0);
          b0 = multiplyAdd(y, factor, b0);
          factor = v128.load(tap, 144);
          a1 = multiplyAdd(x, factor, a1);
          b1 = multiplyAdd(y, factor, b1);
          factor = v128.load(tap, 160);
          a2 = multiplyAdd(x, factor, a2);
          b2 = multiplyAdd(y, factor, b2);
          factor = v128.load(tap, 176);
          a3 = multiplyAdd(x, factor, a3);
          b3 = multiplyAdd(y, factor, b3);
        }
        const first = blockAt(channel, pixel, 64);
        const cap = f32x4.splat(limit);
        inline.always(finish(a0, v128.load(block, 64), cap, entry, target, residual, first));
        inline.always(finish(a1, v128.load(block, 80), cap, entry, target, residual, first + 16));
        inline.always(finish(a2, v128.load(block, 96), cap, entry, target, residual, first + 32));
        inline.always(finish(a3, v128.load(block, 112), cap, entry, target, residual, first + 48));
        inline.always(finish(b0, v128.load(block, 64), cap, entry + ENTRY, target, residual, first));
        inline.always(finish(b1, v128.load(block, 80), cap, entry + ENTRY, target, residual, first + 16));
        inline.always(finish(b2, v128.load(block, 96), cap, entry + ENTRY, target, residual, first + 32));
        inline.always(finish(b3, v128.load(block, 112), cap, entry + ENTRY, target, residual, first + 48));
      }
    }
  }
}

/** Four pixels by four channels at a time. `taps` to `tapsEnd` lists the offsets within a window. */
export function depthwise(
  source: usize,
  pixels: usize,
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
    const entry = pixels + index * ENTRY;
    const a = source + load<u32>(entry);
    const b = source + load<u32>(entry, 12);
    const c = source + load<u32>(entry, 24);
    const d = source + load<u32>(entry, 36);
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
      inline.always(finish(a0, slope, cap, entry, target, residual, first));
      inline.always(finish(b0, slope, cap, entry + ENTRY, target, residual, first));
      inline.always(finish(c0, slope, cap, entry + 2 * ENTRY, target, residual, first));
      inline.always(finish(d0, slope, cap, entry + 3 * ENTRY, target, residual, first));
    }
  }
}

/** As `depthwise`, for a window three wide at a stride of one. Each four pixels lie side by side, and so share their loads. */
export function depthwiseRow(
  source: usize,
  pixels: usize,
  count: usize,
  rows: usize,
  pitch: usize,
  weights: usize,
  pixel: usize,
  target: usize,
  residual: usize,
  limit: f32,
): void {
  const cap = f32x4.splat(limit);
  for (let index: usize = 0; index < count; index += 4) {
    const entry = pixels + index * ENTRY;
    let weight = weights;
    for (let channel: usize = 0; channel < pixel; channel += 16) {
      const first = blockAt(channel, pixel, 16);
      let a0 = v128.load(weight);
      let b0 = a0;
      let c0 = a0;
      let d0 = a0;
      const slope = v128.load(weight, 16);
      weight += 32;
      let at = source + first + load<u32>(entry);
      const stop = weight + rows * 48;
      do {
        const left = v128.load(weight);
        const middle = v128.load(weight, 16);
        const right = v128.load(weight, 32);
        const x0 = v128.load(at);
        const x1 = v128.load(at + pixel);
        const x2 = v128.load(at + 2 * pixel);
        const x3 = v128.load(at + 3 * pixel);
        const x4 = v128.load(at + 4 * pixel);
        const x5 = v128.load(at + 5 * pixel);
        a0 = multiplyAdd(x2, right, multiplyAdd(x1, middle, multiplyAdd(x0, left, a0)));
        b0 = multiplyAdd(x3, right, multiplyAdd(x2, middle, multiplyAdd(x1, left, b0)));
        c0 = multiplyAdd(x4, right, multiplyAdd(x3, middle, multiplyAdd(x2, left, c0)));
        d0 = multiplyAdd(x5, right, multiplyAdd(x4, middle, multiplyAdd(x3, left, d0)));
        at += pitch;
        weight += 48;
      } while (weight < stop);
      inline.always(finish(a0, slope, cap, entry, target, residual, first));
      inline.always(finish(b0, slope, cap, entry + ENTRY, target, residual, first));
      inline.always(finish(c0, slope, cap, entry + 2 * ENTRY, target, residual, first));
      inline.always(finish(d0, slope, cap, entry + 3 * ENTRY, target, residual, first));
    }
  }
}

export function maxPool(
  source: usize,
  pixels: usize,
  count: usize,
  taps: usize,
  tapsEnd: usize,
  pixel: usize,
  target: usize,
): void {
  for (let index: usize = 0; index < count; index++) {
    const entry = pixels + index * ENTRY;
    const start = source + load<u32>(entry);
    for (let channel: usize = 0; channel < pixel; channel += 16) {
      const first = blockAt(channel, pixel, 16);
      let most = v128.load(start + first);
      for (let tap = taps + 4; tap < tapsEnd; tap += 4) {
        most = f32x4.pmax(most, v128.load(start + first + load<u32>(tap)));
      }
      v128.store(target + first + load<u32>(entry, 4), most);
    }
  }
}
