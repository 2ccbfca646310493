// One output of a resampler whose place in the input is a fixed-point function of its index.
DEVICE Out fractional(INPUTS, i64 n, i64 origin, i64 start, u32 start_fraction, i64 step, u32 step_fraction, int lead,
                      i64 horizon, int depth, GLOBAL const Tap *taps SLOPES) {
  u64 steps = n - origin, low = (u64)(u32)steps * step_fraction + start_fraction;
  u64 whole = start + steps * step + (steps >> 32) * step_fraction + (low >> 32);
  int phase = (int)(whole % PHASES);
  f32 beyond = (f32)(u32)low * 0x1p-32f;
#if FILTERS > PHASES
  phase = (int)rintf(phase + beyond);
#endif
  i64 oldest = (i64)(whole / PHASES) + lead - (depth - 1);
  int k = (int)MIN(MAX(horizon - oldest, 0), depth);
  return apply_filter(s, checked, oldest, k, depth, phase, beyond, BANK);
}

// kernel: nearest_filters
#if FILTERS == PHASES
#define SLOPES , GLOBAL const Tap *slopes
#define BANK taps, slopes
#define SLOPES_OF(phase) (slopes + TAP(phase, 0))
#define WEIGHT(k) typed2(mac, Tap, f32)(taps[TAP(phase, k)], slopes[TAP(phase, k)], beyond)
#else
#define SLOPES
#define BANK taps
#define SLOPES_OF(phase) 0
#define WEIGHT(k) taps[TAP(phase, k)]
#endif

// kernel: in_strands
// Applies the filter of a phase, from tap k on, to the inputs from oldest + k on.
DEVICE Out apply_filter(INPUTS, i64 oldest, int k, int depth, int phase, f32 beyond, GLOBAL const Tap *taps SLOPES) {
  Out sums[AT_ONCE], sum = typed(zero, Out)();
  UNROLL for (int j = 0; j < AT_ONCE; j++) sums[j] = sum;
  for (; k + AT_ONCE <= depth; k += AT_ONCE) {
    UNROLL for (int j = 0; j < AT_ONCE; j++) sums[j] = typed2(mac, In, Tap)(sums[j], X0(oldest + k + j), WEIGHT(k + j));
  }
  for (; k < depth; k++) sum = typed2(mac, In, Tap)(sum, X0(oldest + k), WEIGHT(k));
  UNROLL for (int j = 0; j < AT_ONCE; j++) sum = typed(add, Out)(sum, sums[j]);
  return sum;
}

// kernel: in_eights
// An apply_filter for the CPU and real taps, for inputs of one or two PARTS.

#define X_AT(j) X0(oldest + k + j)
#define PARTS_AT(j) X_AT(j).re, X_AT(j).im
#define ADD(sum, places, x, weights) sum += (f32x8)((i32x8)(x * weights) & (places >= skipped))
#define ADD_FOUR(sum, a, b, c, d)                                                                            \
  ADD(sum, ((i32x8){a, a, b, b, c, c, d, d}), ((f32x8){PARTS_AT(a), PARTS_AT(b), PARTS_AT(c), PARTS_AT(d)}), \
      SHUFFLE(i32x8, weights, weights, a, a, b, b, c, c, d, d))

// Adds the products of the eight taps from k on, but for the first `skipped`, to PARTS vectors.
DEVICE void add_eight(const Stage *s, f32x8 *sums, i64 oldest, int k, int skipped, const f32 *taps, const f32 *slopes, f32 beyond) {
  const bool checked = false;
  f32x8 weights = *(const f32x8 *)(taps + k);
  if (FILTERS == PHASES) weights += *(const f32x8 *)(slopes + k) * beyond;
#if PARTS == 1
  ADD(sums[0], ((i32x8){0, 1, 2, 3, 4, 5, 6, 7}), ((f32x8){X_AT(0), X_AT(1), X_AT(2), X_AT(3), X_AT(4), X_AT(5), X_AT(6), X_AT(7)}), weights);
#else
  ADD_FOUR(sums[0], 0, 1, 2, 3), ADD_FOUR(sums[1], 4, 5, 6, 7);
#endif
}

// Applies a filter of eight taps or more. The last eight overlap those before them, so that nothing is read beyond.
DEVICE Out in_eights(const Stage *s, i64 oldest, int depth, const f32 *taps, const f32 *slopes, f32 beyond) {
  f32x8 sums[2] = {{0}};
  int k = 0;
  for (; k + 8 <= depth; k += 8) add_eight(s, sums, oldest, k, 0, taps, slopes, beyond);
  if (k < depth) add_eight(s, sums, oldest, depth - 8, k + 8 - depth, taps, slopes, beyond);
  f32x8 total = PARTS == 1 ? sums[0] : sums[0] + sums[1];
  total += SHUFFLE(i32x8, total, total, 4, 5, 6, 7, 0, 1, 2, 3);
  total += SHUFFLE(i32x8, total, total, 2, 3, 0, 1, 6, 7, 4, 5);
#if PARTS == 1
  return total[0] + total[1];
#else
  return cf(total[0], total[1]);
#endif
}

DEVICE Out apply_filter(INPUTS, i64 oldest, int k, int depth, int phase, f32 beyond, GLOBAL const Tap *taps SLOPES) {
  if (!checked && k == 0 && depth >= 8) return in_eights(s, oldest, depth, taps + TAP(phase, 0), SLOPES_OF(phase), beyond);
  Out sum = typed(zero, Out)();
  for (; k < depth; k++) sum = typed2(mac, In, Tap)(sum, X0(oldest + k), WEIGHT(k));
  return sum;
}
