DEVICE cf32 feedforward_agc(cf32 x, f32 peak, f32 reference) { return cscale(x, reference / peak); }

// kernel: envelope. The floor bounds the gain, and stands in for a NaN.
DEVICE f32 envelope(cf32 x) {
  f32 across = fabsf(x.re), up = fabsf(x.im), level = across > up ? across + 0.4f * up : up + 0.4f * across;
  return level > 1e-4f ? level : 1e-4f;
}
