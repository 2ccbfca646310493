// kernel: bit_at
// Bit t of the frame that starts at origin. t may lie up to K − 1 bits outside the frame, on either side.
DEVICE u32 bit_at(INPUTS, i64 origin, int t, i64 start) {
  if (STREAMING) return X0(origin + t + K - 1) ^ (origin + t < 0 ? (u32)start >> (int)(-1 - origin - t) : 0);
  if (t >= BITS) return (u32)start >> (BITS + K - 2 - t);
  if (t >= 0) return X0(origin + t);
  return TAILBITING ? X0(origin + (t % BITS + BITS) % BITS) : (u32)start >> (-1 - t);
}

// kernel: encoder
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

// kernel: encode_planes
// The encoder for one lane with vector instructions, which takes one polynomial at a time along a stretch of a frame.

// Computes the symbols of so many steps of a frame, from `step` on.
DEVICE void encode_steps(INPUTS, u8 *symbols, i64 origin, int step, int steps) {
  u8 bits[TILE / RATE + K + 1], sums[RATE][TILE / RATE + 2];
  const int oldest = step - (K - 1), end = step + steps, inside = MAX(oldest, 0), beyond = MAX(MIN(end, BITS), inside);
  for (int t = oldest; t < inside; t++) bits[t - oldest] = bit_at(s, checked, origin, t, PARAMS.start);
  EACH(i, beyond - inside) bits[inside - oldest + i] = X0(origin + inside + i + (STREAMING ? K - 1 : 0));
  for (int t = beyond; t < end; t++) bits[t - oldest] = bit_at(s, checked, origin, t, PARAMS.start);
  for (int r = 0; r < RATE; r++) {
    const i32 poly = AT(const i32, PARAMS.polys)[r];
    const u32 taps = poly < 0 ? -(u32)poly : poly;
    EACH(i, steps) sums[r][i] = poly < 0;
    for (int j = 0; j < K; j++) {
      if (taps >> j & 1) EACH(i, steps) sums[r][i] ^= bits[i + K - 1 - j];
    }
  }
  EACH(i, steps) {
    for (int r = 0; r < RATE; r++) symbols[i * RATE + r] = sums[r][i] & 1;
  }
}

STAGE {
  SHARED u8 symbols[TILE + 2 * RATE];
  OPEN_TILE(first, count);
  for (int done = 0, run; done < count; done += run) {
    const i64 n = first + done;
    const int at = (int)(n % SYMBOLS), skipped = at % RATE;
    run = MIN(count - done, SYMBOLS - at);
    const int coded = MAX(MIN(run, SYMBOLS - PADDING - at), 0);
    if (coded > 0) {
      WITH_CHECKS(encode_steps(s, checked, symbols, n / SYMBOLS * BITS, at / RATE, CEIL_DIV(skipped + coded, RATE)));
    }
    EACH(i, run - coded) symbols[skipped + coded + i] = 0;
    WITH_CHECKS(EACH(i, run) OUTPUT(n + i, symbols[skipped + i]));
  }
}

// kernel: encode_packet
DEVICE void encode_packet(PACKET, GLOBAL const i32 *polys, i64 start) {
  const int bits = packet->length;
  EACH_OUTPUT(i) {
    const i32 poly = polys[i % RATE];
    u32 sum = poly < 0, taps = poly < 0 ? -(u32)poly : poly;
    if (i >= packet->count - PADDING) sum = taps = 0;
    for (int t = i / RATE; taps != 0; t--, taps >>= 1) {
      if (t >= bits) sum ^= taps & (u32)start >> (bits + K - 2 - t);
      else if (t >= 0) sum ^= taps & GET(t);
      else sum ^= taps & (TAILBITING ? GET((t % bits + bits) % bits) : (u32)start >> (-1 - t));
    }
    PUT(i, (u8)(sum & 1));
  }
}
