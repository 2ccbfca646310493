// kernel: carrier_step. An offset counts in units of the sample rate / 2^RATE_BITS, in all of this file.
DEVICE Angle carrier_step(i64 offset) { return (Angle)offset << (64 - RATE_BITS); }

// kernel: cfo_model
DEVICE cf32 cfo_model(cf32 x, Angle phase) { return cmul(x, cis(phase)); }

// kernel: clock_step. How far the output's clock moves during input n. It starts once the interpolator is full.
DEVICE u64 clock_step(i64 offset, i64 n) { return n < TAPS - 1 ? 0 : (u64)(((i64)1 << RATE_BITS) - offset); }

// kernel: clock_wait
// Each input has two slots for outputs. This returns how far the clock moves from the start of an input to a slot's output.
DEVICE u64 clock_wait(u64 clock, u64 step, i64 slot) {
  const u64 one = (u64)1 << RATE_BITS;
  return ((step - clock) & (one - 1)) + (slot & 1 ? one : 0);
}

// kernel: slot_is_used. The inputs are the clock and its steps.
DEVICE u8 slot_is_used(INPUTS, i64 slot) {
  const u64 step = X1(slot >> 1);
  return clock_wait(X0(slot >> 1), step, slot) < step;
}

// kernel: sro_model. The inputs are the clock, its steps and the samples.
DEVICE cf32 sro_model(INPUTS, i64 slot, GLOBAL const f32 *table) {
  const i64 n = slot >> 1;
  const u64 step = X1(n), wait = clock_wait(X0(n), step, slot);
  if (wait >= step) return zero_cf32();
  const u32 part = (u32)(wait >> (RATE_BITS - 24)), whole = (u32)(step >> (RATE_BITS - 24));
  GLOBAL const f32 *taps = table + TAPS * ((part * STEPS + whole / 2) / whole);
  cf32 sum = zero_cf32();
  UNROLL for (int k = 0; k < TAPS; k++) sum = mac_cf32_f32(sum, X2(n - k), taps[k]);
  return sum;
}
