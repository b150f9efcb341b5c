// The gallery scan, in AssemblyScript. The build compiles it with and without relaxed SIMD, and inlines the bytes.
//
// A record is 16 bytes of header (face, person, scale, squared length), then `width` floats or signed bytes.
// A sketch describes one segment of byte records by column, four bits a feature, so that the filter can skip the
// features that it drops: `width` lowest levels, `width` steps, then for each tile of rows a run of bytes for each feature.
// Byte p of a run holds the tile's row p in its low half and row p + RUN in its high half.
// A query is how many features it keeps (in 16 bytes), then `width` floats, 16-bit integers, and kept features.

const HEADER: usize = 16;
const ROWS: usize = 8192;
/** The rows whose sums fit in the registers. */
const TILE: usize = 64;
const RUN: usize = 32;
/** Eight tables, then where each one's feature lies in an unpacked tile. */
const GROUP: usize = 160;
/** Not a power of two, or the scores of all queries would compete for the same places in the cache. */
const SCORES: usize = ROWS * 2 + 320;
const SAMPLE_EVERY: usize = 16;
/** The spacing, in standard deviations, at which 16 even levels describe a Gaussian best. */
const LEVEL_STEP: f32 = 0.335;
const LIFT: f32 = 8388608;

/** Keeps a constant in a register. V8 would build it anew at each use, which takes longer than the work. */
function held(constant: v128): v128 {
  return v128.or(constant, i32x4.splat(memory.size() >>> 31));
}

/** The levels are all under 16, where the two instructions agree. */
function lookUp(table: v128, levels: v128): v128 {
  if (ASC_FEATURE_RELAXED_SIMD) return i8x16.relaxed_swizzle(table, levels);
  return i8x16.swizzle(table, levels);
}

function addSquaredGap(sum: v128, a: v128, b: v128): v128 {
  const gap = f32x4.sub(a, b);
  if (ASC_FEATURE_RELAXED_SIMD) return f32x4.relaxed_madd(gap, gap, sum);
  return f32x4.add(sum, f32x4.mul(gap, gap));
}

function queryAt(queries: usize, number: usize, width: usize): usize {
  return queries + number * (HEADER + width * 8);
}

function sumLanes(lanes: v128): f32 {
  const pairs = f32x4.add(lanes, v128.shuffle<f32>(lanes, lanes, 2, 3, 0, 1));
  return f32x4.extract_lane(pairs, 0) + f32x4.extract_lane(pairs, 1);
}

function sumIntegerLanes(lanes: v128): i32 {
  const pairs = i32x4.add(lanes, v128.shuffle<i32>(lanes, lanes, 2, 3, 0, 1));
  return i32x4.extract_lane(pairs, 0) + i32x4.extract_lane(pairs, 1);
}

/** Squared distances from each query to `count` float records, SCORES bytes apart. It reads whole fours of records. */
export function floatDistances(
  queries: usize,
  queryCount: usize,
  records: usize,
  count: usize,
  width: usize,
  out: usize,
): void {
  const stride = HEADER + width * 4;
  for (let row: usize = 0; row < count; row += 4) {
    const a = records + row * stride;
    const b = a + stride;
    const c = b + stride;
    const d = c + stride;
    for (let number: usize = 0; number < queryCount; number++) {
      const query = queryAt(queries, number, width);
      let a0 = f32x4.splat(0);
      let a1 = a0;
      let b0 = a0;
      let b1 = a0;
      let c0 = a0;
      let c1 = a0;
      let d0 = a0;
      let d1 = a0;
      for (let at: usize = 0; at < width * 4; at += 64) {
        const q0 = v128.load(query + at, 16);
        const q1 = v128.load(query + at, 32);
        const q2 = v128.load(query + at, 48);
        const q3 = v128.load(query + at, 64);
        a0 = addSquaredGap(addSquaredGap(a0, q0, v128.load(a + at, 16)), q2, v128.load(a + at, 48));
        a1 = addSquaredGap(addSquaredGap(a1, q1, v128.load(a + at, 32)), q3, v128.load(a + at, 64));
        b0 = addSquaredGap(addSquaredGap(b0, q0, v128.load(b + at, 16)), q2, v128.load(b + at, 48));
        b1 = addSquaredGap(addSquaredGap(b1, q1, v128.load(b + at, 32)), q3, v128.load(b + at, 64));
        c0 = addSquaredGap(addSquaredGap(c0, q0, v128.load(c + at, 16)), q2, v128.load(c + at, 48));
        c1 = addSquaredGap(addSquaredGap(c1, q1, v128.load(c + at, 32)), q3, v128.load(c + at, 64));
        d0 = addSquaredGap(addSquaredGap(d0, q0, v128.load(d + at, 16)), q2, v128.load(d + at, 48));
        d1 = addSquaredGap(addSquaredGap(d1, q1, v128.load(d + at, 32)), q3, v128.load(d + at, 64));
      }
      const distances = out + number * SCORES + row * 4;
      store<f32>(distances, sumLanes(f32x4.add(a0, a1)));
      store<f32>(distances, sumLanes(f32x4.add(b0, b1)), 4);
      store<f32>(distances, sumLanes(f32x4.add(c0, c1)), 8);
      store<f32>(distances, sumLanes(f32x4.add(d0, d1)), 12);
    }
  }
}

function addProducts(sum: v128, first: v128, second: v128, record: usize): v128 {
  const low = i32x4.dot_i16x8_s(v128.load8x8_s(record, 16), first);
  return i32x4.add(sum, i32x4.add(low, i32x4.dot_i16x8_s(v128.load8x8_s(record, 24), second)));
}

function byteDistance(products: v128, queryScale: f32, querySquare: f32, record: usize): f32 {
  const product = <f32>sumIntegerLanes(products) * queryScale * load<f32>(record, 8);
  return max<f32>(0, querySquare + load<f32>(record, 12) - 2 * product);
}

/**
 * Squared distances from a query of 16-bit integers to the byte records whose numbers are listed in `rows`. It reads
 * whole fours of them, which then come from memory side by side.
 */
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
  for (let entry: usize = 0; entry < count; entry += 4) {
    const a = records + <usize>load<u16>(rows + entry * 2) * (HEADER + width);
    const b = records + <usize>load<u16>(rows + entry * 2, 2) * (HEADER + width);
    const c = records + <usize>load<u16>(rows + entry * 2, 4) * (HEADER + width);
    const d = records + <usize>load<u16>(rows + entry * 2, 6) * (HEADER + width);
    let sumA = i32x4.splat(0);
    let sumB = sumA;
    let sumC = sumA;
    let sumD = sumA;
    for (let at: usize = 0; at < width; at += 16) {
      const first = v128.load(query + at * 2);
      const second = v128.load(query + at * 2, 16);
      sumA = addProducts(sumA, first, second, a + at);
      sumB = addProducts(sumB, first, second, b + at);
      sumC = addProducts(sumC, first, second, c + at);
      sumD = addProducts(sumD, first, second, d + at);
    }
    store<f32>(out + entry * 4, byteDistance(sumA, queryScale, querySquare, a));
    store<f32>(out + entry * 4, byteDistance(sumB, queryScale, querySquare, b), 4);
    store<f32>(out + entry * 4, byteDistance(sumC, queryScale, querySquare, c), 8);
    store<f32>(out + entry * 4, byteDistance(sumD, queryScale, querySquare, d), 12);
  }
}

/** Four features of a byte record, as floats. */
function features(record: usize, at: usize): v128 {
  const integers = i32x4.extend_low_i16x8_s(i16x8.extend_low_i8x16_s(v128.load32_zero(record + at, 16)));
  return f32x4.mul(f32x4.convert_i32x4_s(integers), v128.load32_splat(record, 8));
}

/** Rounds to integers from 0 to `top`. Adding `lift`, 2^23, leaves the integer in the low bits, sooner than a conversion. */
function rounded(values: v128, top: v128, lift: v128): v128 {
  return v128.xor(f32x4.add(f32x4.pmin(top, f32x4.pmax(f32x4.splat(0), values)), lift), lift);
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

/** Makes the sketch of a full segment. */
export function sketchSegment(records: usize, width: usize, sketch: usize): void {
  const stride = HEADER + width;
  const top = held(f32x4.splat(15));
  const lift = held(f32x4.splat(LIFT));
  fitLevels(records, width, sketch);
  for (let first: usize = 0; first < ROWS; first += TILE) {
    for (let at: usize = 0; at < width; at += 4) {
      const lowest = v128.load(sketch + at * 4);
      const perStep = f32x4.div(f32x4.splat(1), v128.load(sketch + (width + at) * 4));
      const runs = sketch + width * 8 + (first / 2) * width + at * RUN;
      for (let row: usize = 0; row < RUN; row += 4) {
        // Each lane gathers a feature of four rows, the last row first.
        let bytes = i32x4.splat(0);
        for (let left: usize = 4; left > 0; left--) {
          const record = records + (first + row + left - 1) * stride;
          const low = rounded(f32x4.mul(f32x4.sub(features(record, at), lowest), perStep), top, lift);
          const high = rounded(f32x4.mul(f32x4.sub(features(record + RUN * stride, at), lowest), perStep), top, lift);
          bytes = v128.or(i32x4.shl(bytes, 8), v128.or(low, i32x4.shl(high, 4)));
        }
        v128.store32_lane(runs + row, bytes, 0);
        v128.store32_lane(runs + row, bytes, 1, 32);
        v128.store32_lane(runs + row, bytes, 2, 64);
        v128.store32_lane(runs + row, bytes, 3, 96);
      }
    }
  }
}

function squaredGaps(gap: v128, step: v128, levels: v128): v128 {
  const gaps = f32x4.sub(gap, f32x4.mul(step, levels));
  return rounded(f32x4.mul(gaps, gaps), f32x4.splat(255), f32x4.splat(LIFT));
}

/** For each kept feature, the squared gap from the query to each of its 16 levels, in units that fit a byte. */
function fillTables(
  query: usize,
  kept: usize,
  count: usize,
  sketch: usize,
  width: usize,
  tile: usize,
  tables: usize,
): void {
  let expected: f32 = 0;
  for (let entry: usize = 0; entry < count; entry++) {
    const at = <usize>load<u16>(kept + entry * 2) * 4;
    const step = load<f32>(sketch + width * 4 + at);
    const gap = load<f32>(query + at) - load<f32>(sketch + at) - 7.5 * step;
    expected += gap * gap + (step * step) / (LEVEL_STEP * LEVEL_STEP);
  }
  // A mean entry of 8 leaves room to add eight in a byte, and the whole sum must fit in 16 bits.
  const gain = sqrt<f32>(min<f32>(8 * <f32>count, 16000) / expected);
  // A group takes features from across the vector, as neighbours may all have large gaps and overflow together.
  const groups = (count + 7) / 8;
  memory.fill(tables, 0, groups * GROUP);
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
    const group = tables + (entry % groups) * GROUP;
    v128.store(group + (entry / groups) * 16, i8x16.narrow_i16x8_u(low, high));
    store<u32>(group + (entry / groups) * 4, <u32>(tile + (at / 4) * TILE), 128);
  }
}

/** Spreads a tile's runs out to a byte a level. */
function unpackTile(runs: usize, width: usize, tile: usize): void {
  const half = held(i8x16.splat(15));
  for (let feature: usize = 0; feature < width; feature++) {
    const first = v128.load(runs + feature * RUN);
    const second = v128.load(runs + feature * RUN, 16);
    const levels = tile + feature * TILE;
    v128.store(levels, v128.and(first, half));
    v128.store(levels, v128.and(second, half), 16);
    v128.store(levels, v128.and(i16x8.shr_u(first, 4), half), 32);
    v128.store(levels, v128.and(i16x8.shr_u(second, 4), half), 48);
  }
}

/** The filter's squared distance to each row of the unpacked tile, in the tables' units. */
function scoreTile(tables: usize, groups: usize, scores: usize): void {
  let low0 = i16x8.splat(0);
  let high0 = low0;
  let low1 = low0;
  let high1 = low0;
  let low2 = low0;
  let high2 = low0;
  let low3 = low0;
  let high3 = low0;
  for (let group = tables; group < tables + groups * GROUP; group += GROUP) {
    // Written out, as a loop's own instructions would be a third of all.
    const at0 = <usize>load<u32>(group, 128);
    const at1 = <usize>load<u32>(group, 132);
    const at2 = <usize>load<u32>(group, 136);
    const at3 = <usize>load<u32>(group, 140);
    const at4 = <usize>load<u32>(group, 144);
    const at5 = <usize>load<u32>(group, 148);
    const at6 = <usize>load<u32>(group, 152);
    const at7 = <usize>load<u32>(group, 156);
    const table0 = v128.load(group);
    const table1 = v128.load(group, 16);
    const table2 = v128.load(group, 32);
    const table3 = v128.load(group, 48);
    const table4 = v128.load(group, 64);
    const table5 = v128.load(group, 80);
    const table6 = v128.load(group, 96);
    const table7 = v128.load(group, 112);
    let sum0 = lookUp(table0, v128.load(at0, 0));
    sum0 = i8x16.add_sat_u(sum0, lookUp(table1, v128.load(at1, 0)));
    sum0 = i8x16.add_sat_u(sum0, lookUp(table2, v128.load(at2, 0)));
    sum0 = i8x16.add_sat_u(sum0, lookUp(table3, v128.load(at3, 0)));
    sum0 = i8x16.add_sat_u(sum0, lookUp(table4, v128.load(at4, 0)));
    sum0 = i8x16.add_sat_u(sum0, lookUp(table5, v128.load(at5, 0)));
    sum0 = i8x16.add_sat_u(sum0, lookUp(table6, v128.load(at6, 0)));
    sum0 = i8x16.add_sat_u(sum0, lookUp(table7, v128.load(at7, 0)));
    let sum1 = lookUp(table0, v128.load(at0, 16));
    sum1 = i8x16.add_sat_u(sum1, lookUp(table1, v128.load(at1, 16)));
    sum1 = i8x16.add_sat_u(sum1, lookUp(table2, v128.load(at2, 16)));
    sum1 = i8x16.add_sat_u(sum1, lookUp(table3, v128.load(at3, 16)));
    sum1 = i8x16.add_sat_u(sum1, lookUp(table4, v128.load(at4, 16)));
    sum1 = i8x16.add_sat_u(sum1, lookUp(table5, v128.load(at5, 16)));
    sum1 = i8x16.add_sat_u(sum1, lookUp(table6, v128.load(at6, 16)));
    sum1 = i8x16.add_sat_u(sum1, lookUp(table7, v128.load(at7, 16)));
    let sum2 = lookUp(table0, v128.load(at0, 32));
    sum2 = i8x16.add_sat_u(sum2, lookUp(table1, v128.load(at1, 32)));
    sum2 = i8x16.add_sat_u(sum2, lookUp(table2, v128.load(at2, 32)));
    sum2 = i8x16.add_sat_u(sum2, lookUp(table3, v128.load(at3, 32)));
    sum2 = i8x16.add_sat_u(sum2, lookUp(table4, v128.load(at4, 32)));
    sum2 = i8x16.add_sat_u(sum2, lookUp(table5, v128.load(at5, 32)));
    sum2 = i8x16.add_sat_u(sum2, lookUp(table6, v128.load(at6, 32)));
    sum2 = i8x16.add_sat_u(sum2, lookUp(table7, v128.load(at7, 32)));
    let sum3 = lookUp(table0, v128.load(at0, 48));
    sum3 = i8x16.add_sat_u(sum3, lookUp(table1, v128.load(at1, 48)));
    sum3 = i8x16.add_sat_u(sum3, lookUp(table2, v128.load(at2, 48)));
    sum3 = i8x16.add_sat_u(sum3, lookUp(table3, v128.load(at3, 48)));
    sum3 = i8x16.add_sat_u(sum3, lookUp(table4, v128.load(at4, 48)));
    sum3 = i8x16.add_sat_u(sum3, lookUp(table5, v128.load(at5, 48)));
    sum3 = i8x16.add_sat_u(sum3, lookUp(table6, v128.load(at6, 48)));
    sum3 = i8x16.add_sat_u(sum3, lookUp(table7, v128.load(at7, 48)));
    low0 = i16x8.add_sat_u(low0, i16x8.extend_low_i8x16_u(sum0));
    high0 = i16x8.add_sat_u(high0, i16x8.extend_high_i8x16_u(sum0));
    low1 = i16x8.add_sat_u(low1, i16x8.extend_low_i8x16_u(sum1));
    high1 = i16x8.add_sat_u(high1, i16x8.extend_high_i8x16_u(sum1));
    low2 = i16x8.add_sat_u(low2, i16x8.extend_low_i8x16_u(sum2));
    high2 = i16x8.add_sat_u(high2, i16x8.extend_high_i8x16_u(sum2));
    low3 = i16x8.add_sat_u(low3, i16x8.extend_low_i8x16_u(sum3));
    high3 = i16x8.add_sat_u(high3, i16x8.extend_high_i8x16_u(sum3));
  }
  v128.store(scores, low0, 0);
  v128.store(scores, high0, 16);
  v128.store(scores, low1, 32);
  v128.store(scores, high1, 48);
  v128.store(scores, low2, 64);
  v128.store(scores, high2, 80);
  v128.store(scores, low3, 96);
  v128.store(scores, high3, 112);
}

/** Scores every row of a segment for each query, SCORES bytes apart. The queries share each tile while it is unpacked. */
export function scoreSegment(
  queries: usize,
  queryCount: usize,
  sketch: usize,
  width: usize,
  scratch: usize,
  scores: usize,
): void {
  const tables = scratch + width * TILE;
  const kept = HEADER + width * 6;
  for (let number: usize = 0; number < queryCount; number++) {
    const query = queryAt(queries, number, width);
    fillTables(
      query + HEADER,
      query + kept,
      load<u32>(query),
      sketch,
      width,
      scratch,
      tables + number * (width / 8) * GROUP,
    );
  }
  for (let first: usize = 0; first < ROWS; first += TILE) {
    unpackTile(sketch + width * 8 + (first / 2) * width, width, scratch);
    for (let number: usize = 0; number < queryCount; number++) {
      const query = queryAt(queries, number, width);
      const own = scores + number * SCORES + first * 2;
      scoreTile(tables + number * (width / 8) * GROUP, (load<u32>(query) + 7) / 8, own);
    }
  }
}

/** A score that at least `wanted` rows do not exceed, and not many more. It counts only the least of each four rows. */
function cutoff(scores: usize, wanted: i32, least: usize): i32 {
  const quarter = ROWS / 2;
  let highest = i16x8.splat(0);
  for (let at: usize = 0; at < quarter; at += 16) {
    const first = i16x8.min_u(v128.load(scores + at), v128.load(scores + at + quarter));
    const second = i16x8.min_u(v128.load(scores + at + quarter * 2), v128.load(scores + at + quarter * 3));
    const four = i16x8.min_u(first, second);
    v128.store(least + at, four);
    highest = i16x8.max_u(highest, four);
  }
  highest = i16x8.max_u(highest, v128.shuffle<u64>(highest, highest, 1, 0));
  highest = i16x8.max_u(highest, i64x2.shr_u(highest, 32));
  let low = 0;
  let high = <i32>max(i16x8.extract_lane_u(highest, 0), i16x8.extract_lane_u(highest, 1));
  while (low < high) {
    const middle = (low + high) >> 1;
    const limit = i16x8.splat(<i16>middle);
    let counts = i16x8.splat(0);
    for (let at: usize = 0; at < quarter; at += 32) {
      const both = i16x8.add(i16x8.le_u(v128.load(least + at), limit), i16x8.le_u(v128.load(least + at, 16), limit));
      counts = i16x8.sub(counts, both);
    }
    const count = sumIntegerLanes(i32x4.extadd_pairwise_i16x8_u(counts));
    if (count < wanted) low = middle + 1;
    else if (count > wanted + (wanted >> 2)) high = middle;
    else return middle;
  }
  return high;
}

/** A bit for each of 16 scores, set where it is within the limit. */
function within(scores: usize, limit: v128): u64 {
  const first = i16x8.le_u(v128.load(scores), limit);
  return <u64>i8x16.bitmask(i8x16.narrow_i16x8_s(first, i16x8.le_u(v128.load(scores, 16), limit)));
}

/** Lists in `rows` about `wanted` rows of a segment, under a quarter of it, with the least scores. Returns how many. */
export function shortlist(scores: usize, wanted: i32, scratch: usize, rows: usize): usize {
  const limit = i16x8.splat(<i16>cutoff(scores, wanted, scratch));
  let found: usize = 0;
  for (let row: usize = 0; row < ROWS; row += 64) {
    let bits: u64 = 0;
    for (let first: usize = 0; first < 64; first += 16) bits |= within(scores + (row + first) * 2, limit) << first;
    let entry = rows + found * 2;
    found += <usize>popcnt(bits);
    // Writing four too many is quicker than a branch that cannot be foreseen.
    do {
      for (let left = 4; left > 0; left--) {
        store<u16>(entry, <u16>(row + (<usize>ctz(bits) & 63)));
        bits &= bits - 1;
        entry += 2;
      }
    } while (bits !== 0);
  }
  return found;
}
