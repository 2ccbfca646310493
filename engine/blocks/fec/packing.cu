// kernel: bit_of
DEVICE u8 bit_of(INPUTS, u64 n) { return X0((i64)(n / 8)) >> (7 - n % 8) & 1; }

// kernel: byte_of
DEVICE u8 byte_of(INPUTS, i64 n) {
  u8 byte = 0;
  UNROLL for (int i = 0; i < 8; i++) byte |= X0(8 * n + i) << (7 - i);
  return byte;
}
