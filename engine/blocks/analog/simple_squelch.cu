DEVICE cf32 simple_squelch(cf32 x, f32 power, f32 threshold) {
  bool open = power >= threshold;
  return cf(open ? x.re : 0, open ? x.im : 0);
}
