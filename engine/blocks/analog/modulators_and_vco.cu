// kernel: angle_of
DEVICE Angle fixed_turns(f32 count) {
  f32 fraction = count - rintf(count);
  return (Angle)(i64)((fraction == fraction ? fraction : 0) * 0x1p63f) << 1;
}

// x · (high + low) turns, to twice the precision of a float. FMA keeps the compiler from merging the product into a sum.
DEVICE Angle angle_of(f32 x, f32 high, f32 low) {
  f32 product = fmaf(x, high, 0.0f);
  return fixed_turns(product) + fixed_turns(fmaf(x, high, -product) + x * low);
}

// kernel: frequency_modulator
DEVICE cf32 frequency_modulator(Angle phase) { return cis(phase); }

// kernel: marked_phase. The imaginary 1 marks a real sample, as against a state that was cleared to zero.
DEVICE cf32 marked_phase(f32 x, f32 sensitivity) { return cf(sensitivity * x, 1); }

// kernel: phase_modulator. A sample that is not finite gives NaN.
DEVICE cf32 phase_modulator(f32 x, Angle phase) { return cscale(cis(phase), 1 + 0 * x); }

// kernel: vco
DEVICE Out vco(Angle next, Angle step, f32 amplitude) {
  cf32 z = cscale(cis(next - step), amplitude);
#if PARTS == 2
  return z;
#else
  return z.re;
#endif
}
