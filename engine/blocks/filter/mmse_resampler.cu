// Produces the outputs whose filters end at input n, when a second input sets the ratio. Each has a slot of two elements:
// the sample, and a valid flag. state->rest is the rounding error of phase_shift.
DEVICE void mmse_resampler(State *state, In x, Out *y, INPUTS, i64 n, GLOBAL const f32 *table) {
  for (int slot = 0; slot < SLOTS; slot++) {
    y[2 * slot] = y[2 * slot + 1] = typed(zero, Out)();
    if (state->wait > 0) continue;
    GLOBAL const f32 *taps = table + TAPS * (int)rintf(MAX(state->phase_shift, 0) * STEPS);
    for (int k = 0; k < TAPS; k++) y[2 * slot] = typed2(mac, In, f32)(y[2 * slot], INPUT(n - k), taps[k]);
    y[2 * slot + 1] = typed2(cast, Out, f32)(1);

    f32 ratio = state->resamp_ratio = INPUT1(n - (TAPS - 1));
    ratio = ratio > 1.0f / SLOTS ? MIN(ratio, 0x1p20f) : 1.0f / SLOTS;
    f32 sum = state->phase_shift + ratio, added = sum - state->phase_shift;
    f32 rest = state->rest + ((state->phase_shift - (sum - added)) + (ratio - added));
    state->wait = floorf(sum) + floorf(sum - floorf(sum) + rest);
    state->phase_shift = sum - state->wait + rest;
    state->rest = rest - (state->phase_shift - (sum - state->wait));
  }
  state->wait--;
}
