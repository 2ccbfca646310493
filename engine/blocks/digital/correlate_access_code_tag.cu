// kernel: access_bit
DEVICE u8 access_bit(In x) { return SOFT ? (f32)x >= 0.0f : (int)x & 1; }

// kernel: access_match. If the 64 bits from n on end in the code, 1 + the number of wrong bits. Otherwise 0.
DEVICE f32 access_match(INPUTS, i64 n, u64 code, u64 mask, i32 threshold, i64 first) {
  u64 bits = 0;
  UNROLL for (int k = 0; k < 8; k++) bits = bits << 8 | X0(n + 8 * k);
  bits = (bits ^ code) & mask;
  // Sums the ones in each pair, each nibble, each byte, and the word.
  bits -= bits >> 1 & 0x5555555555555555;
  bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
  int wrong = (int)(((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56);
  return n >= first && wrong <= threshold ? wrong + 1 : 0;
}

// kernel: access_octet. The eight bits from n on, the first of them highest.
DEVICE u8 access_octet(INPUTS, i64 n) {
  u8 octet = 0;
  UNROLL for (int k = 0; k < 8; k++) octet |= X0(n + k) << (7 - k);
  return octet;
}
