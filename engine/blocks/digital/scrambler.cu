// One step of a Galois register, whose input enters at the top. x is from scrambler_start.
DEVICE u8 scrambler(u8 x, u64 *state, u64 taps, int top) {
  u64 y = *state & 1;
  if (x > 1) y = (y ^ x >> 2) | (x >> 1 & 1);
  *state = (*state >> 1 ^ (u64)(x & 1) << top) ^ (y ? taps : 0);
  return (u8)y;
}

// kernel: scrambler_start. Bit 0 is the input. Bit 2 inverts the register's output, and bit 1 then sets it.
DEVICE u8 scrambler_start(u8 x, i64 n, u64 seed, u64 flips) {
  return n < 64 ? (u8)((x & 1) | (seed >> n & 1) << 1 | (flips >> n & 1) << 2) : x & 1;
}

// kernel: descrambler. The taps come in two halves, as constants, so that only the bits under them are read.
// Bit k of the seed sets input k, and bit n of flips inverts output n.
DEVICE u8 descrambler(INPUTS, i64 n, u32 high, u32 low, int length, u64 seed, u64 flips) {
  seed = n < 64 ? seed >> n : 0;
  u8 sum = X0(n + length) ^ (u8)(n < 64 ? flips >> n : 0);
  UNROLL for (int k = 0; k < 16; k++) {
    UNROLL for (int tap = k; tap < 64; tap += 16) {
      if ((tap < 32 ? low : high) >> tap % 32 & 1) sum ^= X0(n + tap) | (u8)(seed >> tap);
    }
  }
  return sum & 1;
}
