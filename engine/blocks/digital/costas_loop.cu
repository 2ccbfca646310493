// The hard decision on one part of a sample, or with use_snr the soft one, tanh(snr · part).
DEVICE f32 decision(f32 part, f32 snr, bool use_snr) {
  if (!use_snr) return part > 0 ? 1 : -1;
  f32 x = snr * part;
  if (x > 2 || x <= -2) return x > 0 ? 1 : -1;
  // Stock's hyperbolic tangent has 256 steps.
  f32 e = expf(2 * (floorf(128 + 64 * x) * (4.0f / 255) - 2));
  return (e - 1) / (e + 1);
}

DEVICE void costas_loop(State *state, In x, Out *y, Control loop, int order, bool use_snr, f32 noise) {
  cf32 z = y[0] = cmul(x, cconj(phasor(state->phase)));
  f32 snr = use_snr ? cnorm(z) / noise : 0;
  f32 up = (order == 2 && !use_snr ? z.re : decision(z.re, snr, use_snr)) * z.im;
  f32 across = order == 2 ? 0 : decision(z.im, snr, use_snr) * z.re;
  const f32 k = 0.414213562f;
  f32 error = order < 8 ? up - across : fabsf(z.re) >= fabsf(z.im) ? up - across * k : up * k - across;
  state->error = error = error > 1 ? 1 : error < -1 ? -1 : error;
  advance(state, loop, error);
#if WIDTH > 1
  y[1] = cf(state->freq, state->phase), y[2] = cf(error, 0);
#endif
}
