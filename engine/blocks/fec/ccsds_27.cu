// kernel: bit_of
DEVICE u8 bit_of(INPUTS, u64 n) { return X0((i64)(n / 8)) >> (7 - n % 8) & 1; }

// kernel: soft_symbol
DEVICE u8 soft_symbol(f32 x) {
  f32 level = 100 * x + 128;
  return (u8)(level > 255 ? 255 : level > 0 ? level : 0);
}
