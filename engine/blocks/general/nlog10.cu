DEVICE f32 nlog10(f32 x, f32 per_octave, f32 k) {
  return per_octave * log2_normal(x < SMALLEST_NORMAL ? SMALLEST_NORMAL : x) + k;
}
