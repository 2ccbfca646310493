// Zero and NaN give 0, so that the loop goes on after them.
DEVICE f32 argument(cf32 x) {
  f32 angle = carg32(x);
  bool known = (fabsf(x.re) + fabsf(x.im) > 0) & (angle == angle);
  return known ? angle : 0;
}
