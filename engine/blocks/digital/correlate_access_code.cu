// Item n's bit, flagged if a code of so many bits ends just before it. The input is code_start's, 64 items late.
DEVICE u8 flagged(INPUTS, i64 n, i64 length) { return (X0(n + 64) & 1) | (X0(n + 64 - length) >> 1 == (u8)length ? 2 : 0); }

// Until `settled`, a code that was found before the last change may still end, whatever its length.
DEVICE u8 correlate_access_code(INPUTS, i64 n, i64 length, i64 settled) {
  u8 y = flagged(s, checked, n, length);
  for (int other = n < settled ? 64 : 0; other > 0; other--) y |= flagged(s, checked, n, other);
  return y;
}

// kernel: code_start. Bit 0 is bit n of the stream. If the code starts there, the other bits hold its length.
DEVICE u8 code_start(INPUTS, i64 n, u64 code, i64 length, i32 threshold) {
  u32 wrong = 0;
  UNROLL for (int part = 0; part < 2; part++) {
    u32 bits = 0;
    UNROLL for (int k = 0; k < 4; k++) bits = bits << 8 | X0(n + 32 * part + 8 * k);
    bits = (bits ^ (u32)(code >> (32 - 32 * part))) & (u32)(~(u64)0 << (64 - length) >> (32 - 32 * part));
    // Sums the ones in each pair, each nibble, and each byte.
    bits -= bits >> 1 & 0x55555555;
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
    wrong += (bits + (bits >> 4)) & 0x0f0f0f0f;
  }
  return X0(n) >> 7 | ((int)(wrong * 0x01010101 >> 24) <= threshold ? (u8)(length << 1) : 0);
}

// kernel: leading_octet. The lowest bits of the eight bytes from n on, the first of them highest.
DEVICE u8 leading_octet(INPUTS, i64 n) {
  u8 octet = 0;
  UNROLL for (int k = 0; k < 8; k++) octet |= (X0(n + k) & 1) << (7 - k);
  return octet;
}
