// A polyphase filter bank and its transform. A tile is ROWS rows of SIZE points, which never leave shared memory.
//
// The filter's lanes go across a row, so that they read neighbouring inputs. Those of the transform go down the rows,
// so that they share their twiddles, and then store neighbouring items of one channel.

#define PITCH (ROWS | 1)
#define LARGEST_RADIX 7

// The inputs of a tile, counted from start. Those before known count as zero.
typedef struct {
  i64 start;
  int known, end;
} Inputs;

// Returns the point that holds the sum of a column, in a row of the tile that starts at row `top`.
DEVICE int point_of(i64 top, int row, int column) {
  return (SIZE - 1 - (u32)(column + ((int)((u64)(top + 2) % SIZE) + row) * STRIDE) % SIZE) * PITCH + row;
}

#ifdef WIDE

// Divides a grid among the lanes. Its lines hold up to `most` cells.
#define EACH_CELL(line, lines, cell, cells, most) \
  EACH(i, (lines) * (most)) for (int line = (u32)i / (most), cell = (u32)i % (most), due = cell < (cells); due; due = 0)

// It has no branch, so that a lane has many loads in flight. Inputs from the end on go only into rows that are not used.
DEVICE cf32 sample(INPUTS, Inputs in, int at) {
  i64 n = in.start + MAX(MIN(at, in.end - 1), in.known);
  cf32 x = INPUT(n);
  return cf(at < in.known ? 0 : x.re, at < in.known ? 0 : x.im);
}

// Applies up to RUN taps of a column. The window holds the RUN - 1 samples before the one at `at`.
DEVICE void slide(INPUTS, Inputs in, int at, cf32 *sums, cf32 *window, GLOBAL const f32 *taps, int count) {
  UNROLL for (int k = 0; k < RUN; k++) {
    if (k < count) {
      window[(k + RUN - 1) % RUN] = sample(s, checked, in, at + k * SIZE);
      f32 tap = taps[k * SIZE];
      UNROLL for (int j = 0; j < RUN; j++) sums[j] = mac_cf32_f32(sums[j], window[(k + j) % RUN], tap);
    }
  }
}

// A piece of work is one column of RUN rows that lie GAP apart. It slides a window down its inputs in registers.
DEVICE void filter(INPUTS, Params p, Inputs in, LOCAL cf32 *points, i64 top, int rows) {
  EACH_CELL(series, CEIL_DIV(rows, GAP * RUN) * GAP, column, SIZE, SIZE) {
    int row = series / GAP * (GAP * RUN) + series % GAP, at = row * STRIDE + column, left = (int)p.depth;
    GLOBAL const f32 *taps = AT(const f32, p.taps) + column;
    cf32 sums[RUN], window[RUN];
    UNROLL for (int j = 0; j < RUN; j++) sums[j] = zero_cf32();
    UNROLL for (int j = 0; j < RUN - 1; j++, at += SIZE) window[j] = sample(s, checked, in, at);
    for (; left >= RUN; left -= RUN, at += RUN * SIZE, taps += RUN * SIZE) slide(s, checked, in, at, sums, window, taps, RUN);
    slide(s, checked, in, at, sums, window, taps, left);
    LOCAL cf32 *point = points + point_of(top, row, column);
    UNROLL for (int j = 0; j < RUN; j++) point[j * GAP] = sums[j];
  }
}

#else

#define EACH_CELL(line, lines, cell, cells, most) for (int line = 0; line < (lines); line++) EACH(cell, cells)
#define DEPTH MAX(4096 / SIZE, 4)

// One lane goes across each row with vector instructions, and takes the taps of DEPTH rows at a time. Each tap is
// in the table twice, once for each part of a sample.
DEVICE void filter(INPUTS, Params p, Inputs in, cf32 *points, i64 top, int rows) {
  cf32 x[(ROWS - 1) * STRIDE + DEPTH * SIZE], sums[SIZE];
  for (int done = 0; done < p.depth * SIZE; done += DEPTH * SIZE) {
    int length = MIN(DEPTH * SIZE, p.depth * SIZE - done), count = (rows - 1) * STRIDE + length;
    int unknown = MIN(MAX(in.known - done, 0), count);
    const f32 *taps = AT(const f32, p.taps) + 2 * done;
    EACH(i, unknown) x[i] = zero_cf32();
    EACH(i, count - unknown) x[unknown + i] = cast_cf32_cf32(INPUT(in.start + done + unknown + i));
    for (int row = 0; row < rows; row++) {
      f32 *parts = (f32 *)sums;
      EACH(i, 2 * SIZE) parts[i] = 0;
      for (int k = 0; k < length; k += SIZE) EACH(i, 2 * SIZE) parts[i] += ((const f32 *)(x + row * STRIDE + k))[i] * taps[2 * k + i];
      // Each column lies one point below the last, and they wrap around once.
      int at = point_of(top, row, 0);
      const int before_wrap = at / PITCH + 1;
      for (int i = 0, end = before_wrap; i < SIZE; end = SIZE, at += SIZE * PITCH) {
        for (; i < end; i++, at -= PITCH) points[at] = done ? add_cf32(points[at], sums[i]) : sums[i];
      }
    }
  }
}

#endif

// Returns one frequency of the inverse transform of radix points.
DEVICE cf32 frequency(const cf32 *x, int c, const int radix, GLOBAL const cf32 *twiddles) {
  if (radix == 4) {
    f32 sign = c & 1 ? -1 : 1;
    cf32 even = mac_cf32_f32(x[0], x[2], sign), odd = mac_cf32_f32(x[1], x[3], sign);
    return mac_cf32_f32(even, c & 1 ? cf(-odd.im, odd.re) : odd, c & 2 ? -1 : 1);
  }
  cf32 sum = x[0];
  UNROLL for (int k = 1; k < radix; k++) sum = mac_cf32_cf32(sum, x[k], twiddles[k * c % radix * (SIZE / radix)]);
  return sum;
}

// Splits each transform of a length into radix shorter ones, in place.
DEVICE void split(LOCAL cf32 *points, int rows, GLOBAL const cf32 *twiddles, const int radix, const int length) {
  const int shorter = length / radix;
  EACH_CELL(butterfly, SIZE / radix, row, rows, ROWS) {
    int offset = butterfly % shorter;
    LOCAL cf32 *point = points + (butterfly / shorter * length + offset) * PITCH + row;
    cf32 x[LARGEST_RADIX];
    UNROLL for (int k = 0; k < radix; k++) x[k] = point[k * shorter * PITCH];
    UNROLL for (int c = 0; c < radix; c++) {
      cf32 y = frequency(x, c, radix, twiddles);
      point[c * shorter * PITCH] = c > 0 && shorter > 1 ? cmul(y, twiddles[offset * c * (SIZE / length)]) : y;
    }
  }
  BARRIER;
}

// The passes leave transforms of length REST, the product of the large primes. These are summed directly.
DEVICE cf32 channel(LOCAL const cf32 *row, GLOBAL const cf32 *twiddles, int place) {
  int c = place % REST;
  row += (place - c) * PITCH;
  cf32 sum = row[0];
  for (int k = 1; k < REST; k++) sum = mac_cf32_cf32(sum, row[k * PITCH], twiddles[k * c % REST * (SIZE / REST)]);
  return sum;
}

STAGE {
  SHARED cf32 points[SIZE * PITCH];
  OPEN_TILE(first, count);
  Params p = PARAMS;
  GLOBAL const cf32 *twiddles = AT(const cf32, p.twiddles);
  GLOBAL const i32 *places = AT(const i32, p.places);
  i64 top = (u64)first / WAYS;
  int rows = count / WAYS;
  Inputs in = {(top + 1) * STRIDE - p.depth * SIZE, 0, (rows - 1) * STRIDE + (int)p.depth * SIZE};
  in.known = (int)MIN(MAX(p.horizon - in.start, 0), in.end);

  WITH_CHECKS(filter(s, checked, p, in, points, top, rows));
  BARRIER;
#define SPLIT(radix, length) split(points, rows, twiddles, radix, length)
  PASSES(SPLIT)
#if defined(WAY) && !defined(WIDE)
  for (int way = 0; way < WAYS; way++) {
    cf32 *stream = WAY(way) + top;
    const int place = places[way];
    EACH(row, rows) stream[row] = cast_cf32_cf32(channel(points + row, twiddles, place));
  }
#elif defined(WAY)
  EACH_CELL(way, WAYS, row, rows, ROWS) WAY(way)[top + row] = channel(points + row, twiddles, places[way]);
#else
  WITH_CHECKS(EACH(i, count) OUTPUT(first + i, channel(points + i / WAYS, twiddles, places[i % WAYS])));
#endif
}
