DEVICE Out vco(Angle next, Angle step, f32 amplitude) {
  cf32 z = cscale(cis(next - step), amplitude);
#if PARTS == 2
  return z;
#else
  return z.re;
#endif
}
