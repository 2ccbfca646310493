DEVICE Out vco(i32 next, i32 step, f32 amplitude) {
  cf32 z = cscale(cis((Angle)((u32)next - (u32)step) << 32), amplitude);
#if PARTS == 2
  return z;
#else
  return z.re;
#endif
}
