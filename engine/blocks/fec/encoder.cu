// Bit t of the frame that starts at origin. t may lie up to K − 1 bits outside the frame, on either side.
DEVICE u32 bit_at(INPUTS, i64 origin, int t, i64 start) {
  if (STREAMING) return X0(origin + t + K - 1) ^ (origin + t < 0 ? (u32)start >> (int)(-1 - origin - t) : 0);
  if (t >= BITS) return (u32)start >> (BITS + K - 2 - t);
  if (t >= 0) return X0(origin + t);
  return TAILBITING ? X0(origin + (t % BITS + BITS) % BITS) : (u32)start >> (-1 - t);
}

DEVICE u8 encoder(INPUTS, u64 n, GLOBAL const i32 *polys, i64 start) {
  i64 origin = n / SYMBOLS * BITS;
  int step = (int)(n % SYMBOLS / RATE);
  if (n % SYMBOLS >= SYMBOLS - PADDING) return 0;
  i32 poly = polys[n % SYMBOLS % RATE];
  u32 sum = poly < 0, taps = poly < 0 ? -(u32)poly : poly;
  if (step >= K - 1 && step < BITS) {
    UNROLL for (int j = 0; j < K; j++) sum ^= taps >> j & X0(origin + step - j + (STREAMING ? K - 1 : 0));
  } else {
    for (int j = 0; j < K; j++) sum ^= taps >> j & bit_at(s, checked, origin, step - j, start);
  }
  return sum & 1;
}
