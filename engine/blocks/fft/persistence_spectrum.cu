// kernel: bin_power. What is not finite counts as silence, or it would stay in the peaks for ever.
DEVICE f32 bin_power(cf32 x) {
  f32 power = cnorm(x);
  return power <= LARGEST_FLOAT ? power : 0;
}

// kernel: decibels
DEVICE f32 decibels(f32 power) { return 3.01029996f * log2_normal(MAX(power, SMALLEST_NORMAL)); }

// kernel: fade. A trace ends at zero before it becomes subnormal, which is slow on a CPU.
DEVICE f32 fade(f32 before, i32 count, f32 kept, f32 weight) {
  f32 fraction = kept * before + weight * count;
  return fraction < 1e-30f ? 0 : fraction;
}

// kernel: level_of
DEVICE u8 level_of(f32 power, f32 bottom, f32 per_decibel, int levels) {
  f32 level = (decibels(power) - bottom) * per_decibel;
  return (u8)(level > 0 ? MIN(level, (f32)(levels - 1)) : 0);
}
