// Common to the kernels of a bank of tuners.
//
// The input is seen as rows of `decimation` samples: row n ends with the newest input of output n, and its sample of phase d
// lies d before that. A segment is SIZE rows, of which the last `hop` belong to a block of outputs. A block is made of its own
// segment and the `parts` - 1 before it. Each of the VECTOR signals of a Point has a run of `blocks` of them to itself.

#define SIZE 256
#define SIGNALS 16
// Where a group keeps point i of a signal. The gaps spread every pass over the banks of shared memory.
#define PLACE(signal, i) ((signal) * (PADDED(SIZE) + 1) + PADDED(i))

typedef struct {
  // `spectra` has those of the input's phases. A block's verdict is 1 if it is uneven.
  u64 in, spectra, verdicts, twiddles;
  // Only the inputs from lo up to hi may be read. The first block begins with output `first`.
  i64 lo, hi, advance, first;
  i64 decimation, parts, hop, blocks, tuners, stretch;
  f32 wild ALIGNED(8);
} Batch;

// Returns the output that goes with point 0 of a segment. The first block's own is number `parts` - 1.
DEVICE i64 first_row(const Batch *b, i64 segment) { return b->first + (segment - b->parts + 2) * b->hop - SIZE; }

// Returns where the spectra have a bin of a term, among so many terms. One lane sums all terms of a bin, and many lanes have
// a bin each.
DEVICE i64 spectrum_at(i64 term, int bin, i64 terms) { return VECTOR > 1 ? bin * terms + term : term * SIZE + bin; }

// The terms of all the segments: each has one for each phase.
DEVICE i64 input_terms(const Batch *b) { return (b->blocks + b->parts - 1) * b->decimation; }

// The first pass of a transform, on the 16 points of a signal that lie 16 apart from `column` on.
DEVICE void first_pass(LOCAL Point *points, Point *x, int signal, int column, GLOBAL const cf32 *twiddles) {
  radix16(x);
  twiddle(x, twiddles + column, 16, true);
  UNROLL for (int k = 0; k < 16; k++) points[PLACE(signal, 0) + column + 17 * k] = x[BIN(k)];
}

// The second. It leaves bin row + 16k at x[BIN(k)].
DEVICE void second_pass(LOCAL const Point *points, Point *x, int signal, int row) {
  UNROLL for (int k = 0; k < 16; k++) x[k] = points[PLACE(signal, 0) + 17 * row + k];
  radix16(x);
}

// kernel: bank_levels. A group judges a block. It is even if the levels, Σ |re| + |im|, of all stretches of its inputs lie
// within SPREAD of each other, and none could overflow a transform. Its rounding is then relative to each output's own inputs.
#define SPREAD 8
// So many lanes sum a stretch together.
#define SHARE MIN(LANES, 8)

DEVICE f32 level_of(In x) {
#if SAMPLE_PARTS == 2
  return fabsf(x.re) + fabsf(x.im);
#else
  return fabsf((f32)x);
#endif
}

STAGE {
  SHARED f32 sums[LANES], lows[LANES / SHARE], highs[LANES / SHARE];
  OPEN_HEAP;
  const Batch b = *(GLOBAL const Batch *)args;
  const i64 lo = MAX((first_row(&b, GROUP) - 1) * b.decimation + b.advance + 1, b.lo);
  const i64 hi = MIN((first_row(&b, GROUP + b.parts - 1) + SIZE - 1) * b.decimation + b.advance + 1, b.hi);
  const int stretch = (int)b.stretch, count = (int)(hi - lo), mine = lane / SHARE;
  GLOBAL const In *x = AT(const In, b.in) + lo;
  f32 low = b.wild, high = 0;
  for (int done = 0; done < count; done += LANES / SHARE * stretch) {
    // The last stretch ends with the block, and so overlaps the one before.
    GLOBAL const In *mine_x = x + MIN(done + mine * stretch, count - stretch);
    f32 part[16 / SHARE] = {0}, level = 0;
    for (int at = lane % SHARE; at < stretch; at += 16) {
      INDEPENDENT for (int k = 0; k < 16 / SHARE; k++) part[k] += level_of(mine_x[at + k * SHARE]);
    }
    for (int k = 0; k < 16 / SHARE; k++) level += part[k];
#if LANES > 1
    sums[lane] = level;
    BARRIER;
    level = 0;
    UNROLL for (int k = 0; k < SHARE; k++) level += sums[mine * SHARE + k];
    BARRIER;
#endif
    level = level < b.wild ? level : b.wild;
    low = MIN(low, level), high = MAX(high, level);
  }
  if (lane % SHARE == 0) lows[mine] = low, highs[mine] = high;
  BARRIER;
  if (lane > 0) return;
  for (int k = 0; k < LANES / SHARE; k++) low = MIN(low, lows[k]), high = MAX(high, highs[k]);
  AT(u8, b.verdicts)[GROUP] = !(high < b.wild && high <= SPREAD * low);
}

// kernel: bank_forward. A group transforms SIGNALS terms of the input.

DEVICE cf32 complex_of(In x) { return typed2(cast, cf32, In)(x); }

// Loads 16 points that lie `step` inputs apart, from input `at` on, into one signal of each.
DEVICE void load_column(Point *x, int v, GLOBAL const In *in, i64 at, i64 step, i64 lo, i64 hi) {
  if (at >= lo && at + 15 * step < hi) {
    UNROLL for (int k = 0; k < 16; k++) {
      const cf32 z = complex_of(in[at + k * step]);
      SIGNAL(x[k].re, v) = z.re, SIGNAL(x[k].im, v) = z.im;
    }
    return;
  }
  UNROLL for (int k = 0; k < 16; k++, at += step) {
    const cf32 z = at >= lo && at < hi ? complex_of(in[at]) : zero_cf32();
    SIGNAL(x[k].re, v) = z.re, SIGNAL(x[k].im, v) = z.im;
  }
}

STAGE {
  SHARED Point points[PLACE(SIGNALS, 0)];
  OPEN_HEAP;
  const Batch b = *(GLOBAL const Batch *)args;
  const int terms = (int)input_terms(&b), signals = MIN(terms - GROUP * SIGNALS, SIGNALS);
  Point x[16];
  // Neighbouring lanes load neighbouring phases.
  for (int piece = lane; piece < 16 * SIGNALS; piece += LANES) {
    const int signal = piece % SIGNALS, column = piece / SIGNALS, term = GROUP * SIGNALS + signal;
    if (signal >= signals) continue;
    const i64 row = first_row(&b, term / (int)b.decimation) + column, at = row * b.decimation + b.advance - term % (int)b.decimation;
    for (int v = 0; v < VECTOR; v++)
      load_column(x, v, AT(const In, b.in), at + v * b.blocks * b.hop * b.decimation, 16 * b.decimation, b.lo, b.hi);
    first_pass(points, x, signal, column, AT(const cf32, b.twiddles));
  }
  BARRIER;
  for (int piece = lane; piece < 16 * signals; piece += LANES) {
    const int signal = VECTOR > 1 ? piece % signals : piece / 16, row = VECTOR > 1 ? piece / signals : piece % 16;
    second_pass(points, x, signal, row);
    UNROLL for (int k = 0; k < 16; k++) AT(Point, b.spectra)[spectrum_at(GROUP * SIGNALS + signal, row + 16 * k, terms)] = x[BIN(k)];
  }
}

// kernel: bank_products. A group computes BLOCKS blocks of TUNERS tuners. It sums their products at each bin, and transforms
// them back, SIGNALS at a time. The inverse is the forward transform, with real and imaginary parts swapped before and after.

typedef struct {
  u64 table, out;
  // The outputs that it wants, and its mixer's phase at output 0 and step for each output.
  i64 lo, hi;
  Angle phase, step;
} Tuner;

// The tuners whose sums a lane holds at once.
#define HELD (VECTOR > 1 ? 4 : TUNERS)
#define BINS CEIL_DIV(SIZE, LANES)

// Sums the products at a bin, for some blocks from `block` on.
DEVICE void sum_products(Point *sums, const Batch *b, GLOBAL const Point *spectra, GLOBAL const cf32 *const *tables, int block, int bin) {
  const int terms = (int)(b->parts * b->decimation), step = (int)spectrum_at(1, 0, 0), apart = (int)b->decimation * step;
  const Point zero = {0};
  GLOBAL const Point *x = spectra + spectrum_at(block * b->decimation, bin, input_terms(b));
  UNROLL for (int i = 0; i < HELD * BLOCKS; i++) sums[i] = zero;
  for (int term = 0, at = SIZE + (int)spectrum_at(0, bin, terms); term < terms; term++, at += step, x += step) {
    Point of_block[BLOCKS];
    UNROLL for (int k = 0; k < BLOCKS; k++) of_block[k] = x[k * apart];
    UNROLL for (int t = 0; t < HELD; t++) {
      const cf32 h = tables[t][at];
      UNROLL for (int k = 0; k < BLOCKS; k++) {
        Point *sum = sums + t * BLOCKS + k;
        sum->im = sum->im + of_block[k].re * h.re - of_block[k].im * h.im;
        sum->re = sum->re + of_block[k].re * h.im + of_block[k].im * h.re;
      }
    }
  }
}

// Mixes and stores a tuner's outputs row + 16k of a block. Its point 0 goes with output `first`, in the first signal.
DEVICE void store_row(Point *x, const Batch *b, Tuner t, GLOBAL const cf32 *turns, GLOBAL Out *out, i64 first, int row) {
  const i64 apart = b->blocks * b->hop;
  Point start;
  for (int v = 0; v < VECTOR; v++) {
    const cf32 z = cis(t.phase + t.step * (Angle)(first + v * apart));
    SIGNAL(start.re, v) = z.re, SIGNAL(start.im, v) = z.im;
  }
  UNROLL for (int k = 0; k < 16; k++) {
    const Point y = x[BIN(k)];
    const cf32 turn = turns[row + 16 * k];
    x[BIN(k)].re = y.im * start.re - y.re * start.im, x[BIN(k)].im = y.im * start.im + y.re * start.re;
    multiply(x + BIN(k), turn.re, turn.im);
  }
  for (int v = 0; v < VECTOR; v++, first += apart) {
    const int lo = (int)MIN(MAX(t.lo - first, SIZE - b->hop), SIZE) - row, hi = (int)MAX(MIN(t.hi - first, SIZE), 0) - row;
    UNROLL for (int k = 0; k < 16; k++) {
      if (16 * k < lo || 16 * k >= hi) continue;
#if OUT_PARTS == 2
      out[first + row + 16 * k] = cf(SIGNAL(x[BIN(k)].re, v), SIGNAL(x[BIN(k)].im, v));
#else
      out[first + row + 16 * k] = SIGNAL(x[BIN(k)].re, v);
#endif
    }
  }
}

STAGE_FOR(2) {
  SHARED Point points[PLACE(SIGNALS, 0)];
  OPEN_HEAP;
  const Batch b = *(GLOBAL const Batch *)args;
  // Groups that follow one another read the same spectra of the input.
  const int tiles = CEIL_DIV((int)b.tuners, TUNERS), block = GROUP / tiles * BLOCKS, count = MIN((int)b.tuners - GROUP % tiles * TUNERS, TUNERS);
  GLOBAL const Tuner *tuners = (GLOBAL const Tuner *)(args + sizeof b) + GROUP % tiles * TUNERS;
  const i64 first = b.first + block * b.hop, end = first + ((VECTOR - 1) * b.blocks + BLOCKS) * b.hop;
  bool wanted = false;
  for (int t = 0; t < count; t++) wanted |= tuners[t].lo < end && tuners[t].hi > first;
  if (!wanted) return;

  GLOBAL const cf32 *tables[TUNERS];
  UNROLL for (int t = 0; t < TUNERS; t++) tables[t] = AT(const cf32, tuners[MIN(t, count - 1)].table);
#if VECTOR > 1
  for (int t = 0; t < count; t += HELD) {
    for (int bin = 0; bin < SIZE; bin++) {
      Point sums[HELD];
      sum_products(sums, &b, AT(const Point, b.spectra), tables + t, block, bin);
      UNROLL for (int k = 0; k < HELD; k++) points[PLACE(t + k, bin)] = sums[k];
    }
  }
#else
  Point sums[BINS][TUNERS * BLOCKS];
  for (int mine = 0; mine < BINS; mine++)
    sum_products(sums[mine], &b, AT(const Point, b.spectra), tables, block, MIN(lane + mine * LANES, SIZE - 1));
#endif

  UNROLL for (int done = 0; done < TUNERS * BLOCKS; done += SIGNALS) {
    const int signals = MIN(count * BLOCKS - done, SIGNALS);
    Point x[16];
#if VECTOR == 1
    for (int mine = 0, bin = lane; mine < BINS && bin < SIZE; mine++, bin += LANES) {
      UNROLL for (int signal = 0; signal < SIGNALS; signal++) points[PLACE(signal, bin)] = sums[mine][done + signal];
    }
    BARRIER;
#endif
    for (int piece = lane; piece < 16 * signals; piece += LANES) {
      UNROLL for (int k = 0; k < 16; k++) x[k] = points[PLACE(piece / 16, 0) + piece % 16 + 17 * k];
      first_pass(points, x, piece / 16, piece % 16, AT(const cf32, b.twiddles));
    }
    BARRIER;
    for (int piece = lane; piece < 16 * signals; piece += LANES) {
      const int signal = done + piece / 16;
      const Tuner t = tuners[signal / BLOCKS];
      second_pass(points, x, piece / 16, piece % 16);
      store_row(x, &b, t, AT(const cf32, t.table), AT(Out, t.out), first_row(&b, block + signal % BLOCKS + b.parts - 1), piece % 16);
    }
    BARRIER;
  }
}
