DEVICE f32 complex_to_arg(cf32 x) {
  bool zero = (x.re == 0) & (x.im == 0);
  return zero ? 0 : carg32(x);
}
