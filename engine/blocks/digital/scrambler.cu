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
DEVICE u8 descrambler(INPUTS, i64 n, u32 high, u32 low, int length) {
  u8 sum = X0(n + length) >> 1;
  UNROLL for (int k = 0; k < 16; k++) {
    if (low >> k & 1) sum ^= X0(n + k);
    if (low >> (k + 16) & 1) sum ^= X0(n + k + 16);
    if (high >> k & 1) sum ^= X0(n + k + 32);
    if (high >> (k + 16) & 1) sum ^= X0(n + k + 48);
  }
  return sum & 1;
}

// kernel: descrambler_start. Bit 0 is the input as the register holds it, and bit 1 as it is added to the output.
DEVICE u8 descrambler_start(u8 x, i64 n, u64 seed, u64 flips) {
  u8 both = (x & 1) * 3;
  return n < 64 ? (u8)((both | (seed >> n & 1)) ^ (flips >> n & 1) << 1) : both;
}
