// Squares once for each bit of the exponent below its highest, and multiplies by x where that bit is set.
DEVICE cf32 exponentiate_const(cf32 x, u32 exponent) {
  int bits = 0;
  UNROLL for (int half_width = 16; half_width > 0; half_width /= 2) bits += exponent >> (bits + half_width) ? half_width : 0;
  cf32 y = x;
  UNROLL for (int bit = bits - 1; bit >= 0; bit--) {
    y = cmul(y, y);
    if (exponent >> bit & 1) y = cmul(y, x);
  }
  return y;
}
