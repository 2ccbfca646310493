// kernel: code_length. The code's length if the 64 bits from n on end in it, and otherwise 0. Bytes keep a CPU's vectors full.
DEVICE u8 code_length(INPUTS, i64 n, u64 code, u64 mask, i64 length, i64 threshold) {
  u8 wrong = 0;
  UNROLL for (int k = 0; k < 8; k++) {
    u8 bits = (X0(n + 8 * k) ^ (u8)(code >> (56 - 8 * k))) & (u8)(mask >> (56 - 8 * k));
    // Sums the ones in each pair, each nibble, and the byte.
    bits -= bits >> 1 & 0x55;
    bits = (bits & 0x33) + (bits >> 2 & 0x33);
    wrong += (u8)(bits + (bits >> 4)) & 0x0f;
  }
  return wrong <= (u8)threshold ? (u8)length : 0;
}

// kernel: code_before_header
DEVICE u8 code_before_header(INPUTS, i64 n) { return X0(n); }

// kernel: length_header. The code's length, plus 128 · (1 + the payload's bytes) if the header's two words agree.
DEVICE f32 length_header(INPUTS, i64 n) {
  const int bytes = X0(n + 64) << 8 | X0(n + 72), again = X0(n + 80) << 8 | X0(n + 88);
  return (f32)(X1(n) + (bytes == again ? 128 * (1 + bytes) : 0));
}
