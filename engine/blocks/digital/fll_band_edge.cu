// A GPU keeps an array in registers only if every index is a constant.
#if IN_REGISTERS
#define ALONG UNROLL
#else
#define ALONG _Pragma("unroll 1")
#endif

DEVICE f32 total(const f32 *v) { return ((v[0] + v[4]) + (v[2] + v[6])) + ((v[1] + v[5]) + (v[3] + v[7])); }

#ifdef ON_CPU
// Moves a vector of a plane on by one sample. A load from one sample further on would wait for two stores to finish.
DEVICE f32x8 moved_on(const f32 *plane, int first, f32 newest) {
  const f32x8 next = first + AT_ONCE < TAPS ? *(const f32x8 *)(plane + first + AT_ONCE) : (f32x8){newest};
  return SHUFFLE(i32x8, *(const f32x8 *)(plane + first), next, 1, 2, 3, 4, 5, 6, 7, 8);
}

// Returns the totals of four vectors.
DEVICE f32x8 totals(const f32x8 *v) {
#define PAIRS(a, b) (SHUFFLE(i32x8, a, b, 0, 2, 8, 10, 4, 6, 12, 14) + SHUFFLE(i32x8, a, b, 1, 3, 9, 11, 5, 7, 13, 15))
  const f32x8 low = PAIRS(v[0], v[1]), high = PAIRS(v[2], v[3]), halves = PAIRS(low, high);
  return halves + SHUFFLE(i32x8, halves, halves, 4, 5, 6, 7, 0, 1, 2, 3);
}
#endif

// Input and output are conjugated, so that the phase is subtracted from the input, as in the other loops. The window holds
// the latest outputs, oldest first, as a real and an imaginary plane. They are rotated to the present phase, so that two
// chunks that start at different phases still converge to the same window.
DEVICE void fll_band_edge(State *state, In x, Out *y, Control loop, GLOBAL const f32 *taps) {
  f32 *re = state->window, *im = state->window + TAPS + 1;
  re[TAPS] = x.re, im[TAPS] = x.im;
  y[0] = cmul(x, cconj(phasor(state->phase)));

  // With a from the taps' real parts and b from their imaginary ones, the two filters give a ± jb.
#ifdef ON_CPU
  f32x8 moved_re[TAPS / AT_ONCE], moved_im[TAPS / AT_ONCE], sums[4] = {{0}};
  UNROLL for (int j = 0; j < TAPS / AT_ONCE; j++) {
    const f32x8 a = ((const f32x8 *)taps)[j], b = ((const f32x8 *)(taps + TAPS))[j];
    moved_re[j] = moved_on(re, j * AT_ONCE, x.re), moved_im[j] = moved_on(im, j * AT_ONCE, x.im);
    sums[0] += a * moved_re[j], sums[1] += a * moved_im[j], sums[2] += b * moved_re[j], sums[3] += b * moved_im[j];
  }
  const f32x8 sum = totals(sums);
  f32 error = 4 * (sum[0] * sum[3] - sum[1] * sum[2]);
#else
  f32 sums[4][AT_ONCE] = {{0}};
  ALONG for (int first = 0; first < TAPS; first += AT_ONCE) {
    ALONG for (int j = 0; j < AT_ONCE; j++) {
      int k = first + j;
      sums[0][j] += taps[k] * re[k + 1], sums[1][j] += taps[k] * im[k + 1];
      sums[2][j] += taps[TAPS + k] * re[k + 1], sums[3][j] += taps[TAPS + k] * im[k + 1];
    }
  }
  f32 error = 4 * (total(sums[0]) * total(sums[3]) - total(sums[1]) * total(sums[2]));
#endif

  cf32 rotation = phasor(wrapped(state->freq + (loop.alpha + loop.beta) * error));
  advance(state, loop, error);
#ifdef ON_CPU
  UNROLL for (int j = 0; j < TAPS / AT_ONCE; j++) {
    ((f32x8 *)re)[j] = moved_re[j] * rotation.re - moved_im[j] * rotation.im;
    ((f32x8 *)im)[j] = moved_re[j] * rotation.im + moved_im[j] * rotation.re;
  }
#else
  ALONG for (int k = 0; k < TAPS; k++) {
    cf32 older = cmul(cf(re[k + 1], im[k + 1]), rotation);
    re[k] = older.re, im[k] = older.im;
  }
#endif
#if WIDTH > 1
  y[1] = cf(state->freq, state->phase), y[2] = cf(error, 0);
#endif
}
