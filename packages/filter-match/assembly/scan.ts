// The gallery scan, in AssemblyScript. The build compiles it to WebAssembly SIMD and inlines the bytes.
//
// A record is 16 bytes of header (face, person, scale, squared length), then `width` floats or signed bytes.
// A sketch describes one segment of byte records by column, four bits a feature, so that the filter can skip the
// features that it drops: `width` lowest levels, `width` steps, then one run of COLUMN bytes for each feature.
// Byte p of a run holds row p in its low half and row p + COLUMN in its high half.

const HEADER: usize = 16;
/** A run of a column is then a page of memory. Shorter runs end before the processor has learnt to read ahead. */
const ROWS: usize = 8192;
const COLUMN: usize = 4096;
const SAMPLE_EVERY: usize = 16;
/** The spacing, in standard deviations, at which 16 even levels describe a Gaussian best. */
const LEVEL_STEP: f32 = 0.335;

function sumLanes(lanes: v128): f32 {
  const pairs = f32x4.add(lanes, v128.shuffle<f32>(lanes, lanes, 2, 3, 0, 1));
  return f32x4.extract_lane(pairs, 0) + f32x4.extract_lane(pairs, 1);
}

function sumIntegerLanes(lanes: v128): i32 {
  const pairs = i32x4.add(lanes, v128.shuffle<i32>(lanes, lanes, 2, 3, 0, 1));
  return i32x4.extract_lane(pairs, 0) + i32x4.extract_lane(pairs, 1);
}

/** Squared distances from a float query to `count` float records. */
export function floatDistances(query: usize, records: usize, count: usize, width: usize, out: usize): void {
  const bytes = width * 4;
  for (let row: usize = 0; row < count; row++) {
    const values = records + row * (HEADER + bytes) + HEADER;
    let a = f32x4.splat(0);
    let b = a;
    let c = a;
    let d = a;
    for (let at: usize = 0; at < bytes; at += 64) {
      const da = f32x4.sub(v128.load(query + at), v128.load(values + at));
      const db = f32x4.sub(v128.load(query + at, 16), v128.load(values + at, 16));
      const dc = f32x4.sub(v128.load(query + at, 32), v128.load(values + at, 32));
      const dd = f32x4.sub(v128.load(query + at, 48), v128.load(values + at, 48));
      a = f32x4.add(a, f32x4.mul(da, da));
      b = f32x4.add(b, f32x4.mul(db, db));
      c = f32x4.add(c, f32x4.mul(dc, dc));
      d = f32x4.add(d, f32x4.mul(dd, dd));
    }
    store<f32>(out + row * 4, sumLanes(f32x4.add(f32x4.add(a, b), f32x4.add(c, d))));
  }
}

/**
 * Touches the listed records, so that they come from memory side by side and not one after another. WebAssembly has
 * no instruction for that. The result means nothing, but keeps the reads from being optimised away.
 */
export function fetchRecords(records: usize, rows: usize, count: usize, width: usize): u32 {
  let seen: u32 = 0;
  for (let entry: usize = 0; entry < count; entry++) {
    const record = records + <usize>load<u16>(rows + entry * 2) * (HEADER + width);
    for (let at: usize = 0; at < HEADER + width; at += 64) seen |= load<u8>(record + at);
  }
  return seen;
}

/** Squared distances from a query of 16-bit integers to the byte records whose numbers are listed in `rows`. */
export function byteDistances(
  query: usize,
  queryScale: f32,
  querySquare: f32,
  records: usize,
  rows: usize,
  count: usize,
  width: usize,
  out: usize,
): void {
  for (let entry: usize = 0; entry < count; entry++) {
    const record = records + <usize>load<u16>(rows + entry * 2) * (HEADER + width);
    let low = i32x4.splat(0);
    let high = low;
    for (let at: usize = 0; at < width; at += 16) {
      low = i32x4.add(low, i32x4.dot_i16x8_s(v128.load8x8_s(record + at, 16), v128.load(query + at * 2)));
      high = i32x4.add(high, i32x4.dot_i16x8_s(v128.load8x8_s(record + at, 24), v128.load(query + at * 2, 16)));
    }
    const product = <f32>sumIntegerLanes(i32x4.add(low, high)) * queryScale * load<f32>(record, 8);
    store<f32>(out + entry * 4, max<f32>(0, querySquare + load<f32>(record, 12) - 2 * product));
  }
}

/** Four features of a byte record, as floats. */
function features(record: usize, at: usize): v128 {
  const integers = i32x4.extend_low_i16x8_s(i16x8.extend_low_i8x16_s(v128.load32_zero(record + at, 16)));
  return f32x4.mul(f32x4.convert_i32x4_s(integers), v128.load32_splat(record, 8));
}

/** Rounds to integers from 0 to `top`. Adding 2^23 leaves the integer in the low bits, sooner than a conversion. */
function rounded(values: v128, top: f32): v128 {
  const clamped = f32x4.pmin(f32x4.splat(top), f32x4.pmax(f32x4.splat(0), values));
  return v128.and(f32x4.add(clamped, f32x4.splat(8388608)), i32x4.splat(255));
}

/** Spreads the 16 levels of each feature over its values in a sample of the rows. */
function fitLevels(records: usize, width: usize, sketch: usize): void {
  const perRow = f32x4.splat(<f32>SAMPLE_EVERY / <f32>ROWS);
  for (let at: usize = 0; at < width; at += 4) {
    // Moments about the first row, as the mean may be far larger than the spread.
    const origin = features(records, at);
    let sum = f32x4.splat(0);
    let squares = sum;
    for (let row: usize = 0; row < ROWS; row += SAMPLE_EVERY) {
      const value = f32x4.sub(features(records + row * (HEADER + width), at), origin);
      sum = f32x4.add(sum, value);
      squares = f32x4.add(squares, f32x4.mul(value, value));
    }
    const mean = f32x4.mul(sum, perRow);
    const variance = f32x4.pmax(f32x4.splat(1e-30), f32x4.sub(f32x4.mul(squares, perRow), f32x4.mul(mean, mean)));
    const step = f32x4.mul(f32x4.sqrt(variance), f32x4.splat(LEVEL_STEP));
    v128.store(sketch + at * 4, f32x4.sub(f32x4.add(origin, mean), f32x4.mul(step, f32x4.splat(7.5))));
    v128.store(sketch + (width + at) * 4, step);
  }
}

/** Makes the sketch of a full segment. It takes 64 pairs of rows at a time, which stay in the processor's cache. */
export function sketchSegment(records: usize, width: usize, sketch: usize): void {
  const stride = HEADER + width;
  fitLevels(records, width, sketch);
  for (let first: usize = 0; first < COLUMN; first += 64) {
    for (let at: usize = 0; at < width; at += 4) {
      const lowest = v128.load(sketch + at * 4);
      const perStep = f32x4.div(f32x4.splat(1), v128.load(sketch + (width + at) * 4));
      const columns = sketch + width * 8 + at * COLUMN;
      for (let row = first; row < first + 64; row++) {
        const record = records + row * stride;
        const low = rounded(f32x4.mul(f32x4.sub(features(record, at), lowest), perStep), 15);
        const high = rounded(f32x4.mul(f32x4.sub(features(record + COLUMN * stride, at), lowest), perStep), 15);
        const both = v128.or(low, i32x4.shl(high, 4));
        v128.store8_lane(columns + row, both, 0);
        v128.store8_lane(columns + row + COLUMN, both, 4);
        v128.store8_lane(columns + row + COLUMN * 2, both, 8);
        v128.store8_lane(columns + row + COLUMN * 3, both, 12);
      }
    }
  }
}

function squaredGaps(gap: v128, step: v128, levels: v128): v128 {
  const gaps = f32x4.sub(gap, f32x4.mul(step, levels));
  return rounded(f32x4.mul(gaps, gaps), 255);
}

/** For each kept feature, the squared gap from the query to each of its 16 levels, in units that fit a byte. */
function fillTables(query: usize, kept: usize, count: usize, sketch: usize, width: usize, tables: usize): void {
  let expected: f32 = 0;
  for (let entry: usize = 0; entry < count; entry++) {
    const at = <usize>load<u16>(kept + entry * 2) * 4;
    const step = load<f32>(sketch + width * 4 + at);
    const gap = load<f32>(query + at) - load<f32>(sketch + at) - 7.5 * step;
    expected += gap * gap + (step * step) / (LEVEL_STEP * LEVEL_STEP);
  }
  // A mean entry of 8 leaves room to add eight in a byte, and the whole sum must fit in 16 bits.
  const gain = sqrt<f32>(min<f32>(8 * <f32>count, 16000) / expected);
  for (let entry: usize = 0; entry < count; entry++) {
    const at = <usize>load<u16>(kept + entry * 2) * 4;
    const gap = f32x4.splat((load<f32>(query + at) - load<f32>(sketch + at)) * gain);
    const step = f32x4.splat(load<f32>(sketch + width * 4 + at) * gain);
    const low = i16x8.narrow_i32x4_u(
      squaredGaps(gap, step, f32x4(0, 1, 2, 3)),
      squaredGaps(gap, step, f32x4(4, 5, 6, 7)),
    );
    const high = i16x8.narrow_i32x4_u(
      squaredGaps(gap, step, f32x4(8, 9, 10, 11)),
      squaredGaps(gap, step, f32x4(12, 13, 14, 15)),
    );
    v128.store(tables + entry * 16, i8x16.narrow_i16x8_u(low, high));
  }
}

function addScores(scores: usize, sums: v128): void {
  v128.store(scores, i16x8.add_sat_u(v128.load(scores), i16x8.extend_low_i8x16_u(sums)));
  v128.store(scores, i16x8.add_sat_u(v128.load(scores, 16), i16x8.extend_high_i8x16_u(sums)), 16);
}

/** The filter's squared distance to every row of a segment, in the tables' units. */
function scoreRows(kept: usize, count: usize, columns: usize, tables: usize, scores: usize): void {
  memory.fill(scores, 0, ROWS * 2);
  const half = i8x16.splat(15);
  // A group takes features from across the vector, as neighbours may all have large gaps and overflow together.
  const groups = (count + 7) / 8;
  for (let group: usize = 0; group < groups; group++) {
    for (let at: usize = 0; at < COLUMN; at += 64) {
      let low0 = i8x16.splat(0);
      let low1 = low0;
      let low2 = low0;
      let low3 = low0;
      let high0 = low0;
      let high1 = low0;
      let high2 = low0;
      let high3 = low0;
      for (let entry = group; entry < count; entry += groups) {
        const table = v128.load(tables + entry * 16);
        const run = columns + <usize>load<u16>(kept + entry * 2) * COLUMN + at;
        let bytes = v128.load(run);
        low0 = i8x16.add_sat_u(low0, i8x16.swizzle(table, v128.and(bytes, half)));
        high0 = i8x16.add_sat_u(high0, i8x16.swizzle(table, v128.and(i16x8.shr_u(bytes, 4), half)));
        bytes = v128.load(run, 16);
        low1 = i8x16.add_sat_u(low1, i8x16.swizzle(table, v128.and(bytes, half)));
        high1 = i8x16.add_sat_u(high1, i8x16.swizzle(table, v128.and(i16x8.shr_u(bytes, 4), half)));
        bytes = v128.load(run, 32);
        low2 = i8x16.add_sat_u(low2, i8x16.swizzle(table, v128.and(bytes, half)));
        high2 = i8x16.add_sat_u(high2, i8x16.swizzle(table, v128.and(i16x8.shr_u(bytes, 4), half)));
        bytes = v128.load(run, 48);
        low3 = i8x16.add_sat_u(low3, i8x16.swizzle(table, v128.and(bytes, half)));
        high3 = i8x16.add_sat_u(high3, i8x16.swizzle(table, v128.and(i16x8.shr_u(bytes, 4), half)));
      }
      const lowScores = scores + at * 2;
      const highScores = lowScores + COLUMN * 2;
      addScores(lowScores, low0);
      addScores(lowScores + 32, low1);
      addScores(lowScores + 64, low2);
      addScores(lowScores + 96, low3);
      addScores(highScores, high0);
      addScores(highScores + 32, high1);
      addScores(highScores + 64, high2);
      addScores(highScores + 96, high3);
    }
  }
}

/** A score that at least `wanted` rows do not exceed, and not many more. */
function cutoff(scores: usize, wanted: i32): i32 {
  let low = 0;
  let high = 65535;
  while (low < high) {
    // Scores are mostly small, so the first guesses lean low.
    const middle = low === 0 ? high >> 2 : (low + high) >> 1;
    const limit = i16x8.splat(<i16>middle);
    let counts = i16x8.splat(0);
    for (let at: usize = 0; at < ROWS * 2; at += 32) {
      const both = i16x8.add(i16x8.le_u(v128.load(scores + at), limit), i16x8.le_u(v128.load(scores + at, 16), limit));
      counts = i16x8.sub(counts, both);
    }
    const count = sumIntegerLanes(i32x4.extadd_pairwise_i16x8_u(counts));
    if (count < wanted) low = middle + 1;
    else if (count > wanted + (wanted >> 2)) high = middle;
    else return middle;
  }
  return high;
}

/** Lists in `rows` about `wanted` rows of a segment, the nearest on the kept features, and returns how many. */
export function shortlist(
  query: usize,
  kept: usize,
  count: usize,
  sketch: usize,
  width: usize,
  wanted: i32,
  scratch: usize,
  rows: usize,
): usize {
  const scores = scratch;
  const tables = scratch + ROWS * 2;
  fillTables(query, kept, count, sketch, width, tables);
  scoreRows(kept, count, sketch + width * 8, tables, scores);
  const limit = i16x8.splat(<i16>cutoff(scores, wanted));
  let found: usize = 0;
  for (let row: usize = 0; row < ROWS; row += 16) {
    const first = i16x8.le_u(v128.load(scores + row * 2), limit);
    const second = i16x8.le_u(v128.load(scores + row * 2, 16), limit);
    for (let bits = i8x16.bitmask(i8x16.narrow_i16x8_s(first, second)); bits !== 0; bits &= bits - 1) {
      store<u16>(rows + found * 2, <u16>(row + <usize>ctz(bits)));
      found++;
    }
  }
  return found;
}
