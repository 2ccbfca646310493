// kernel: interleaved_to_complex
DEVICE cf32 interleaved_to_complex(In first, In second, bool swap, f32 scale) {
  return cscale(cf(swap ? second : first, swap ? first : second), scale);
}
