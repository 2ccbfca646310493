DEVICE cf32 lock_squelch(cf32 y, f32 level, f32 threshold, bool enabled) {
  bool open = !enabled | (fabsf(level) > threshold);
  return cf(open ? y.re : 0, open ? y.im : 0);
}
