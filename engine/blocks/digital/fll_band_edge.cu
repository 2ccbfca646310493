// A GPU keeps an array in registers only if every index is a constant. The CPU vectorises only loops that are not unrolled.
#ifdef ON_CPU
#define ALONG _Pragma("GCC unroll 1")
#elif IN_REGISTERS
#define ALONG UNROLL
#else
#define ALONG _Pragma("unroll 1")
#endif

DEVICE f32 total(const f32 *v) { return ((v[0] + v[4]) + (v[2] + v[6])) + ((v[1] + v[5]) + (v[3] + v[7])); }

// Input and output are conjugated, so that the phase is subtracted from the input, as in the other loops. The window holds
// the latest outputs, oldest first, as a real and an imaginary plane. They are rotated to the present phase, so that two
// chunks that start at different phases still converge to the same window.
DEVICE void fll_band_edge(State *state, In x, Out *y, Control loop, GLOBAL const f32 *taps) {
  f32 *re = state->window, *im = state->window + TAPS + 1;
  re[TAPS] = x.re, im[TAPS] = x.im;
  y[0] = cmul(x, cconj(phasor(state->phase)));

  // With a from the taps' real parts and b from their imaginary ones, the two filters give a ± jb.
  f32 sums[4][AT_ONCE] = {{0}};
  ALONG for (int first = 0; first < TAPS; first += AT_ONCE) {
    ALONG for (int j = 0; j < AT_ONCE; j++) {
      int k = first + j;
      sums[0][j] += taps[k] * re[k + 1], sums[1][j] += taps[k] * im[k + 1];
      sums[2][j] += taps[TAPS + k] * re[k + 1], sums[3][j] += taps[TAPS + k] * im[k + 1];
    }
  }
  f32 error = 4 * (total(sums[0]) * total(sums[3]) - total(sums[1]) * total(sums[2]));

  cf32 rotation = phasor(wrapped(state->freq + (loop.alpha + loop.beta) * error));
  advance(state, loop, error);
  ALONG for (int k = 0; k < TAPS; k++) {
    cf32 older = cmul(cf(re[k + 1], im[k + 1]), rotation);
    re[k] = older.re, im[k] = older.im;
  }
#if WIDTH > 1
  y[1] = cf(state->freq, state->phase), y[2] = cf(error, 0);
#endif
}
