// The FIR filter by overlap-save, in one kernel.
//
// A transform gives a BLOCK of outputs under SPAN taps. Longer filters are cut into parts, whose products are summed
// before the one inverse transform. Blocks begin wherever the job does, and what has not come yet counts as zero, so no
// output waits for a block to fill. Where fir_guard.cu finds weak outputs, all of this runs a second round.

// Where every lane has a piece, the compiler must know it, or it keeps the sums of the round before in registers.
#define EACH_PIECE(mine, piece) \
  for (int mine = 0, piece = lane; mine < PER_LANE && (PIECES % LANES == 0 || piece < PIECES); mine++, piece += LANES)
// A checked job is rare, so its loop is not unrolled: each copy of the statement inlines all the fused ops.
#define EACH_ITEM(i, count, statement)         \
  if (checked) {                               \
    ROLLED EACH(i, count) statement;           \
  } else {                                     \
    EACH(i, count) statement;                  \
  }
#define BLOCKS (TILE / BLOCK)

#if SUM_PARTS == 1
// Two blocks are the halves of one signal. They are neighbours, whose levels are most often alike.
#define REAL_PART(point, block) (*((LOCAL f32 *)&(point) + (VECTOR == 1 ? (block) : (block) % 2 * VECTOR + (block) / 2)))
#define PUT(point, block, x) (REAL_PART(point, block) = (x))
// The inverse transform leaves the parts swapped.
#define TAKE(point, block) typed2(cast, Out, Sum)(REAL_PART(point, (block) ^ 1))
#else
#if SAMPLE_PARTS == 1
#define PUT(point, block, x) (SIGNAL((point).re, block) = (x), SIGNAL((point).im, block) = 0)
#else
#define PUT(point, block, x) (SIGNAL((point).re, block) = (x).re, SIGNAL((point).im, block) = (x).im)
#endif
#define TAKE(point, block) cf(SIGNAL((point).im, block), SIGNAL((point).re, block))
#endif

DEVICE void put(LOCAL Point *points, int block, u32 point, Sample x) { PUT(points[PADDED(point)], block, x); }

// Loads what some outputs need for the part of the taps that lies so far back. The first output is at point SPAN - 1.
DEVICE void load_block(const Stage *s, Params p, LOCAL Point *points, int block, i64 first, int count, int back, bool checked) {
  i64 newest = newest_input(p, first);
  int at = SPAN - 1 - phase_of(p, first) + back;  // the point on which that input would lie
  int lo = (int)MAX(p.horizon - newest, -MIN(p.length - 1, (at + INTERPOLATION) / INTERPOLATION - 1));
  int hi = (int)MIN(newest_input(p, first + count - 1) - newest + 1,
                    CEIL_DIV(POINTS - at + (i64)back * INTERPOLATION, INTERPOLATION) - back);
  EACH_ITEM(i, hi - lo, put(points, block, at + (lo + i) * INTERPOLATION, sample(s, p, newest + lo + i, checked)));
}

DEVICE void store_block(const Stage *s, LOCAL Point *points, int block, i64 first, int count, bool checked) {
  EACH_ITEM(i, count, OUTPUT(first + i, TAKE(points[PADDED(FIRST_OUTPUT + (u32)i * DECIMATION)], block)));
}

// Transforms a part's inputs, and adds their product with its spectrum to the sums, whose re and im are swapped.
CPU_NOINLINE void add_part(LOCAL Point *points, Point (*sums)[16], GLOBAL const cf32 *twiddles, GLOBAL const cf32 *spectra, int part) {
  const Point zero = {0};
  fft_pass(points, twiddles, 256, true);
  fft_pass(points, twiddles + POINTS, 16, true);
  EACH_PIECE(mine, piece) {
    Point x[16];
    UNROLL for (int k = 0; k < 16; k++) x[k] = points[17 * piece + k];
    radix16(x);
    UNROLL for (int k = 0; k < 16; k++) {
      cf32 gain = spectra[part * POINTS + k * PIECES + piece];
      Point sum = part ? sums[mine][k] : zero;
      multiply(x + BIN(k), gain.re, gain.im);
      sums[mine][k].re = sum.re + x[BIN(k)].im;
      sums[mine][k].im = sum.im + x[BIN(k)].re;
    }
  }
  BARRIER;
}

CPU_NOINLINE void transform_back(LOCAL Point *points, Point (*sums)[16], GLOBAL const cf32 *twiddles) {
  EACH_PIECE(mine, piece) {
    radix16(sums[mine]);
    UNROLL for (int k = 0; k < 16; k++) points[17 * piece + k] = sums[mine][BIN(k)];
  }
  BARRIER;
  fft_pass(points, twiddles + POINTS, 16, false);
  fft_pass(points, twiddles, 256, false);
}

#define OUTPUTS_OF(block) MIN(BLOCK, count - (block) * BLOCK)
#define LAST_OUTPUT(block) (FIRST_OUTPUT + (OUTPUTS_OF(block) - 1) * DECIMATION)

// Loads the blocks of a tile for a part, with zeros between and around their inputs.
DEVICE void load_part(const Stage *s, Params p, LOCAL Point *points, i64 first, int count, Part part) {
  const Point zero = {0};
  // The blocks of a whole tile fill all points between these two.
  const bool whole = INTERPOLATION == 1 && count == TILE && oldest_input(p, first) >= p.horizon;
  const int from = whole ? SPAN - part.length : POINTS, to = whole && part.number == 0 ? LAST_OUTPUT(0) + 1 : POINTS;
  ROLLED EACH(i, from + POINTS - to) points[PADDED((u32)(i < from ? i : i - from + to))] = zero;
  BARRIER;
  ROLLED for (int b = 0; b < CEIL_DIV(count, BLOCK); b++) {
    WITH_CHECKS(load_block(s, p, points, b, first + b * BLOCK, OUTPUTS_OF(b), part.number * SPAN, checked));
  }
  BARRIER;
}

STAGE_FOR(3) {
  SHARED Point points[PADDED(POINTS)];
  SHARED Guard guard;
  OPEN_TILE(first, count);
  Params p = PARAMS;
  GLOBAL const cf32 *twiddles = AT(const cf32, p.twiddles);
  const int blocks = CEIL_DIV(count, BLOCK), keeping = LAST_OUTPUT(0) + 1 - FIRST_KEPT;
  Real last[HALVES];
  for (int b = 0; b < BLOCKS; b++) SIGNAL(last[b % HALVES], b / HALVES) = b < blocks ? LAST_OUTPUT(b) : -1;

  Point kept[CEIL_DIV(POINTS - FIRST_KEPT, LANES)];
  Range range = {0};
  ROLLED for (int round = 0; round < 2; round++) {
    Point sums[PER_LANE][16];
    bool even = true;
    for (int number = 0; number < PARTS; number++) {
      const Part part = part_of(s, p, number);
      load_part(s, p, points, first, count, part);
      // One join serves both rounds: of the levels in the first, and of the loud points in the second.
      Range found = measure(&guard, points, part, p.wild, last);
      Real loud = EVERY(0);
      if (round == 1) loud = loudness(part, p.wild, range), found = find_loud(&guard, loud);
      found = over_lanes(&guard, found);
      if (round == 0) {
        even &= weigh(&guard, part, PARTS == 1, found);
      } else {
        ROLLED for (int b = 0; b < blocks; b++) {
          int offset = (FIRST_OUTPUT - phase_of(p, first + b * BLOCK) + number * SPAN) % INTERPOLATION;
          add_loud(&guard, points, kept, keeping, range, part, loud, found, b, offset);
        }
        leave_out_loud(&guard, points, loud);
      }
      add_part(points, sums, twiddles, AT(const cf32, p.spectra), number);
    }
    transform_back(points, sums, twiddles);
    if (round == 1) merge(&guard, points, kept, keeping, range);
    if (round == 1 || even) break;
    range = extremes(&guard, last);
    if (is_even(range)) break;
    keep(&guard, points, kept, keeping, range);
  }
  ROLLED for (int b = 0; b < blocks; b++) {
    WITH_CHECKS(store_block(s, points, b, first + b * BLOCK, OUTPUTS_OF(b), checked));
  }
}
