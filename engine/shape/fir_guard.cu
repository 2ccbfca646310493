// Keeps the rounding errors of overlap-save from spreading from loud samples to quiet outputs.
//
// A direct filter's error at an output is relative to its own sum, Σ |tap| · |input|. A transform's error is relative
// to the largest such sum of its circular convolution, at every output. So the guard takes the level of each stretch of
// 16 inputs, and weighs the levels by the taps. An output is weak if its own sum is below the largest by more than
// SPREAD. For the weak outputs the transforms run again without the loud stretches, whose products are added directly.
//
// A stretch is wild if it is not finite, or could overflow the transform. It is always loud, and makes all outputs weak.

#define SPREAD 8
#define STRETCHES CEIL_DIV(POINTS, STRETCH)
// A transform holds one complex block, or two real ones, which share their rounding and any NaN.
#define HALVES (2 / SUM_PARTS)
// The point of a block's first output, and the start of the piece that holds it.
#define FIRST_OUTPUT (SPAN - 1)
#define FIRST_KEPT (SPAN - 16)

// A Real has a number for each of VECTOR signals. An UnalignedReal has the taps for VECTOR consecutive outputs.
#if VECTOR == 1
#define CHOOSE(condition, a, b) ((condition) ? (a) : (b))
#define MAGNITUDE(x) fabsf(x)
#define EVERY(x) ((Real)(x))
typedef f32 UnalignedReal;
#else
typedef i32 Mask __attribute__((vector_size(4 * VECTOR)));
#define CHOOSE(condition, a, b) ((Real)(((Mask)(a) & (condition)) | ((Mask)(b) & ~(condition))))
#define MAGNITUDE(x) ((Real)((Mask)(x) & 0x7fffffff))
#define EVERY(x) ((f32)(x) - (Real){0})
typedef f32 UnalignedReal __attribute__((vector_size(4 * VECTOR), aligned(4)));
#endif

// ROLLED keeps a loop from being unrolled, and CPU_NOINLINE a function from being inlined, to save compile time.
// lesser and greater give b if a is NaN.
#ifdef ON_CPU
#define ROLLED _Pragma("GCC unroll 1")
#define CPU_NOINLINE static __attribute__((noinline))
DEVICE Real lesser(Real a, Real b) { return CHOOSE(a < b, a, b); }
DEVICE Real greater(Real a, Real b) { return CHOOSE(a > b, a, b); }
#else
#define ROLLED _Pragma("unroll 1")
#define CPU_NOINLINE DEVICE
DEVICE Real lesser(Real a, Real b) { return fmin(a, b); }
DEVICE Real greater(Real a, Real b) { return fmax(a, b); }
#endif

typedef struct ALIGNED(8 * VECTOR) {
  Real low, high;
} Range;

typedef struct {
  // Σ |re| + |im| over each stretch of the inputs that are loaded.
  Real level[HALVES][STRETCHES];
  // For each stretch of outputs, over the parts so far: a lower bound on its own sum, and an estimate of the circular one.
  Real own[HALVES][STRETCHES], circular[STRETCHES];
  Range of_lane[LANES], of_column[16];
} Guard;

// A part of the taps. A weight is Σ |tap|, scaled: one for the part, and a pair for each stretch of it.
typedef struct {
  int number, length;
  f32 weight;
  GLOBAL const cf32 *weights;
  GLOBAL const f32 *taps;
} Part;

DEVICE Part part_of(const Stage *s, Params p, int number) {
  Part part = {number, MIN((int)p.length * INTERPOLATION - number * SPAN, SPAN), AT(const f32, p.part_weights)[number],
               AT(const cf32, p.weights) + number * CEIL_DIV(SPAN, STRETCH),
               AT(const f32, p.taps) + number * TAP_PARTS * TAP_PLANE + VECTOR};
  return part;
}

DEVICE Range joined(Range a, Range b) {
  Range both = {lesser(a.low, b.low), greater(a.high, b.high)};
  return both;
}

// Joins the ranges of all lanes. It is also a barrier.
DEVICE Range over_lanes(LOCAL Guard *g, Range range) {
#if LANES > 1
  g->of_lane[lane] = range;
  BARRIER;
  if (lane < 16) {
    UNROLL for (int i = 16; i < LANES; i += 16) range = joined(range, g->of_lane[MIN(lane % 16 + i, LANES - 1)]);
    g->of_column[lane] = range;
  }
  BARRIER;
  UNROLL for (int i = 0; i < MIN(LANES, 16); i++) range = joined(range, g->of_column[i]);
#endif
  return range;
}

DEVICE bool is_even(Range range) {
  bool even = true;
  ROLLED for (int v = 0; v < VECTOR; v++) even &= SIGNAL(range.high, v) <= SPREAD * SIGNAL(range.low, v);
  return even;
}

// Takes the levels. Returns the highest, or the largest float if one is wild, and the lowest of the stretches that lie
// wholly under the outputs' taps. `last` has the point of each block's last output, or -1.
CPU_NOINLINE Range measure(LOCAL Guard *g, LOCAL const Point *points, Part part, f32 wild, const Real *last) {
  Range range = {EVERY(wild), EVERY(0)};
  ROLLED EACH(j, STRETCHES) {
    Real sums[2] = {EVERY(0), EVERY(0)};
    ROLLED for (int i = 0; i < INTERPOLATION; i++) {
      if (j * INTERPOLATION + i >= PIECES) break;
      UNROLL for (int k = 0; k < 16; k++) {
        Point x = points[17 * (j * INTERPOLATION + i) + k];
        sums[0] += MAGNITUDE(x.re), sums[1] += MAGNITUDE(x.im);
      }
    }
    if (HALVES == 1) sums[0] += sums[1];
    UNROLL for (int h = 0; h < HALVES; h++) {
      Real level = g->level[h][j] = lesser(sums[h], EVERY(wild));
      range.high = greater(level, range.high);
      if (j * STRETCH >= SPAN - part.length)
        range.low = lesser(CHOOSE(last[h] >= (f32)((j + 1) * STRETCH - 1), level, EVERY(wild)), range.low);
    }
  }
  range.high = CHOOSE(range.high < wild, range.high, EVERY(LARGEST_FLOAT));
  return range;
}

// Returns the own and the circular sum of a stretch of outputs. A level may step anywhere inside a stretch, so the own
// sum counts either the levels or the weights at the lowest of their neighbours.
DEVICE Range weighed(LOCAL const Real *levels, int stretch, Part part) {
  Range sums = {EVERY(0), EVERY(0)};
  Real newer = stretch + 1 < STRETCHES ? levels[stretch + 1] : EVERY(0), level = levels[stretch];
  Real older = levels[(u32)(stretch + STRETCHES - 1) % STRETCHES];
  for (int k = 0; k < CEIL_DIV(part.length, STRETCH); k++) {
    Real oldest = levels[(u32)(stretch + 2 * STRETCHES - 2 - k) % STRETCHES];
    const cf32 pair = part.weights[k];
    const f32 weight = pair.re, lowest_weight = pair.im;
    sums.low += greater(weight * lesser(lesser(newer, level), lesser(older, oldest)), lowest_weight * level);
    sums.high += weight * level;
    newer = level, level = older, older = oldest;
  }
  return sums;
}

// Adds a part to the sums. Returns whether its levels are so even that it needed no weighing, and makes no output weak.
CPU_NOINLINE bool weigh(LOCAL Guard *g, Part part, bool alone, Range levels) {
  // The levels bound an output's sum only if a whole stretch lies under its taps.
  const bool even = is_even(levels) && part.length >= 2 * STRETCH;
  if (even && alone) return true;
  ROLLED EACH(j, STRETCHES) {
    Real circular = CHOOSE(levels.high < LARGEST_FLOAT, EVERY(0), levels.high);
    ROLLED for (int h = 0; h < HALVES; h++) {
      Range sums = {part.weight * levels.low, part.weight * levels.high};
      if (!even) sums = weighed(g->level[h], j, part);
      g->own[h][j] = sums.low + (part.number ? g->own[h][j] : EVERY(0));
      circular = greater(sums.high, circular);
    }
    g->circular[j] = lesser(circular + (part.number ? g->circular[j] : EVERY(0)), EVERY(LARGEST_FLOAT));
  }
  return even;
}

// Returns the lowest own sum and the highest circular one, once all parts are weighed.
CPU_NOINLINE Range extremes(LOCAL Guard *g, const Real *last) {
  Range range = {EVERY(LARGEST_FLOAT), EVERY(0)};
  ROLLED EACH(j, STRETCHES) {
    UNROLL for (int h = 0; h < HALVES; h++) {
      // A stretch with no outputs is not weak.
      Real own = (j + 1) * STRETCH > FIRST_OUTPUT ? g->own[h][j] : EVERY(LARGEST_FLOAT);
      g->own[h][j] = own = CHOOSE(last[h] >= (f32)(j * STRETCH), own, EVERY(LARGEST_FLOAT));
      range.low = lesser(own, range.low);
    }
    range.high = greater(g->circular[j], range.high);
  }
  return over_lanes(g, range);
}

// From here on, `sums` is the result of extremes. `kept` has the outputs at `count` points from FIRST_KEPT on, each in
// the lane that handles it. They lie as the inverse transform leaves them, with re and im swapped.
#define OWN_SUM(h, point) g->own[h][(u32)(point) / STRETCH]
#define IS_WEAK(h, point) (OWN_SUM(h, point) < sums.high / SPREAD)

// Keeps the outputs of the first round, and zero for the weak ones.
CPU_NOINLINE void keep(LOCAL const Guard *g, LOCAL const Point *points, Point *kept, int count, Range sums) {
  ROLLED EACH(i, count) {
    const u32 at = FIRST_KEPT + i;
    Point y = points[PADDED(at)];
    kept[i / LANES].im = CHOOSE(IS_WEAK(0, at), EVERY(0), y.im);
    kept[i / LANES].re = CHOOSE(IS_WEAK(HALVES - 1, at), EVERY(0), y.re);
  }
  BARRIER;
}

// Adds what is kept to the weak outputs of the second round, and puts it in place of the others.
CPU_NOINLINE void merge(LOCAL const Guard *g, LOCAL Point *points, const Point *kept, int count, Range sums) {
  ROLLED EACH(i, count) {
    const u32 at = FIRST_KEPT + i;
    Point y = points[PADDED(at)];
    y.im = kept[i / LANES].im + CHOOSE(IS_WEAK(0, at), y.im, EVERY(0));
    y.re = kept[i / LANES].re + CHOOSE(IS_WEAK(HALVES - 1, at), y.re, EVERY(0));
    points[PADDED(at)] = y;
  }
  BARRIER;
}

// Returns the level above which a stretch is loud: under this part, its rounding would be too much for the weakest output.
DEVICE Real loudness(Part part, f32 wild, Range sums) { return lesser(SPREAD * sums.low / part.weight, EVERY(wild / 2)); }

// Returns the points from the first loud stretch up to the end of the last.
CPU_NOINLINE Range find_loud(LOCAL const Guard *g, Real loud) {
  Range range = {EVERY(POINTS), EVERY(0)};
  ROLLED EACH(j, STRETCHES) {
    UNROLL for (int h = 0; h < HALVES; h++) {
      range.low = CHOOSE(g->level[h][j] > loud, lesser(EVERY(j * STRETCH), range.low), range.low);
      range.high = CHOOSE(g->level[h][j] > loud, EVERY(MIN((j + 1) * STRETCH, POINTS)), range.high);
    }
  }
  return range;
}

// Returns the products of the inputs between two points, summed for each of VECTOR outputs from point `at` on.
DEVICE Point products(LOCAL const Point *points, int v, int h, int from, int to, int at, Part part) {
  Point sum = {EVERY(0), EVERY(0)};
  Real steps;
  for (int k = 0; k < VECTOR; k++) SIGNAL(steps, k) = k;
  for (int i = from; i < to; i += INTERPOLATION) {
    LOCAL const Point *x = points + PADDED((u32)i);
    f32 re = h ? SIGNAL(x->im, v) : SIGNAL(x->re, v), im = SIGNAL(x->im, v);
    Real tap = *(GLOBAL const UnalignedReal *)(part.taps + at - i);
    Point y = {re * tap, SAMPLE_PARTS == 2 ? im * tap : EVERY(0)};
    if (TAP_PARTS == 2) {
      tap = *(GLOBAL const UnalignedReal *)(part.taps + TAP_PLANE + at - i);
      y.re -= SAMPLE_PARTS == 2 ? im * tap : EVERY(0), y.im += re * tap;
    }
    // Mask the outputs whose taps do not cover this input: the zero padding would not do, since 0 · NaN is NaN.
    if (VECTOR > 1 && (at < i || at - i > part.length - VECTOR)) {
      Real lag = steps + (f32)(at - i);
      y.re = CHOOSE((lag >= 0) & (lag < (f32)part.length), y.re, EVERY(0));
      y.im = CHOOSE((lag >= 0) & (lag < (f32)part.length), y.im, EVERY(0));
    }
    sum.re += y.re, sum.im += y.im;
  }
  return sum;
}

// Adds the products of a block's loud stretches, which lie within `found`, to its weak outputs. Its inputs lie on every
// INTERPOLATION-th point from `offset` on.
CPU_NOINLINE void add_loud(LOCAL const Guard *g, LOCAL const Point *points, Point *kept, int count, Range sums, Part part,
                           Real loud, Range found, int block, int offset) {
  const int v = block / HALVES, h = block % HALVES, from = (int)SIGNAL(found.low, v), to = (int)SIGNAL(found.high, v);
  if (from >= to) return;
  ROLLED EACH(i, CEIL_DIV(count, VECTOR)) {
    const int at = FIRST_KEPT + i * VECTOR, oldest = MAX(at - part.length + 1, from), end = MIN(at + VECTOR, to);
    if (oldest >= end || SIGNAL(OWN_SUM(h, at), v) >= SIGNAL(sums.high, v) / SPREAD) continue;
    Point *mine = kept + i / LANES * VECTOR;
    // Nothing more can change a NaN, and a stream of them should not be slow.
    bool all_nan = true;
    ROLLED for (int k = 0; k < VECTOR; k++) {
      f32 re = SIGNAL(mine[k].re, v), im = SIGNAL(mine[k].im, v);
      if (!(all_nan = HALVES == 1 ? re != re && im != im : h ? re != re : im != im)) break;
    }
    if (all_nan) continue;
    Point sum = {EVERY(0), EVERY(0)};
    ROLLED for (int j = oldest / STRETCH; j <= (end - 1) / STRETCH; j++) {
      if (SIGNAL(g->level[h][j], v) <= SIGNAL(loud, v)) continue;
      int start = MAX(j * STRETCH, oldest);
      start += (offset + INTERPOLATION - start % INTERPOLATION) % INTERPOLATION;
      Point y = products(points, v, h, start, MIN((j + 1) * STRETCH, end), at, part);
      sum.re += y.re, sum.im += y.im;
    }
    ROLLED for (int k = 0; k < VECTOR; k++) {
      if (h == 0) SIGNAL(mine[k].im, v) += SIGNAL(sum.re, k);
      if (h == HALVES - 1) SIGNAL(mine[k].re, v) += h ? SIGNAL(sum.re, k) : SIGNAL(sum.im, k);
    }
  }
}

CPU_NOINLINE void leave_out_loud(LOCAL const Guard *g, LOCAL Point *points, Real loud) {
  BARRIER;
  ROLLED EACH(i, POINTS) {
    LOCAL Point *x = points + PADDED((u32)i);
    x->re = CHOOSE(g->level[0][(u32)i / STRETCH] > loud, EVERY(0), x->re);
    x->im = CHOOSE(g->level[HALVES - 1][(u32)i / STRETCH] > loud, EVERY(0), x->im);
  }
  BARRIER;
}
