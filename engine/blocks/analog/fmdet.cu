// The samples come oldest first. At index `first` the block took its first sample ever, and those before that are 0.1.
DEVICE f32 fmdet(cf32 x4, cf32 x3, cf32 x2, cf32 x1, cf32 x0, i64 n, i64 first, f32 scl) {
  x4.re = n < first + 4 ? 0.1f : x4.re, x3.re = n < first + 3 ? 0.1f : x3.re;
  x2.re = n < first + 2 ? 0.1f : x2.re, x1.re = n < first + 1 ? 0.1f : x1.re;
  cf32 slope = cf(scl * (8 * x1.re - x0.re - 8 * x3.re + x4.re), scl * (8 * x1.im - x0.im - 8 * x3.im + x4.im));
  return (x2.re * slope.im - x2.im * slope.re) / cnorm(x2);
}
