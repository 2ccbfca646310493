DEVICE f32 level_f32(f32 y) { return fabsf(y); }
DEVICE f32 level_cf32(cf32 y) { return sqrtf(cnorm(y)); }

DEVICE void agc(State *state, In x, Out *y, f32 reference, f32 most, f32 attack, f32 decay) {
  f32 gain = state->gain;
  *y = typed2(mac, In, f32)(typed(zero, In)(), x, gain);
  f32 excess = typed(level, In)(*y) - reference;
  gain -= excess * (ATTACKS ? attack : decay);
  // A sample that is too loud for the rate takes the gain below 0, from where it can run away.
  f32 bounded = most < gain ? most : gain;
  state->gain = gain < LOWEST ? MIN(1e-4f, most) : bounded;
}
