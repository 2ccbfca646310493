DEVICE f32 level_f32(f32 y) { return fabsf(y); }
DEVICE f32 level_cf32(cf32 y) { return sqrtf(cnorm(y)); }

// The level of y = gain · x. On the CPU, the root is taken of x where its range allows, and so need not wait for the gain.
DEVICE f32 output_level(In x, f32 gain, In y) {
#ifdef ON_CPU
  if (sizeof x == sizeof(cf32)) {
    const f32 input = typed(level, In)(x), output = fabsf(gain) * input;
    if (__builtin_expect(input > 1e-15f && output < 1e18f, 1)) return output;
  }
#endif
  return typed(level, In)(y);
}

DEVICE void agc(State *state, In x, Out *y, f32 reference, f32 most, f32 attack, f32 decay) {
  f32 gain = state->gain;
  *y = typed2(mac, In, f32)(typed(zero, In)(), x, gain);
  f32 excess = output_level(x, gain, *y) - reference;
  gain -= excess * (ATTACKS ? attack : decay);
  // A sample that is too loud for the rate takes the gain below 0, from where it can run away.
  f32 bounded = most < gain ? most : gain;
  state->gain = gain < LOWEST ? MIN(1e-4f, most) : bounded;
}
