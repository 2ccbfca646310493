// One output of a resampler whose place in the input is a fixed-point function of its index.

#if FILTERS == PHASES
#define SLOPES , GLOBAL const Tap *slopes
#define WEIGHT(k) typed2(mac, Tap, f32)(taps[TAP(phase, k)], slopes[TAP(phase, k)], beyond)
#else
#define SLOPES
#define WEIGHT(k) taps[TAP(phase, k)]
#endif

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

  Out sums[AT_ONCE], sum = typed(zero, Out)();
  UNROLL for (int j = 0; j < AT_ONCE; j++) sums[j] = sum;
  for (; k + AT_ONCE <= depth; k += AT_ONCE) {
    UNROLL for (int j = 0; j < AT_ONCE; j++) sums[j] = typed2(mac, In, Tap)(sums[j], X0(oldest + k + j), WEIGHT(k + j));
  }
  for (; k < depth; k++) sum = typed2(mac, In, Tap)(sum, X0(oldest + k), WEIGHT(k));
  UNROLL for (int j = 0; j < AT_ONCE; j++) sum = typed(add, Out)(sum, sums[j]);
  return sum;
}
