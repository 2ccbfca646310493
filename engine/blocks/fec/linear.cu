// Bit `column` of a word is the sum of the information bits that its words of the generator pick.
DEVICE u8 linear(INPUTS, u64 n, GLOBAL const i32 *generator, int columns, int words) {
  const i64 first = n / columns * words;
  const int column = (int)(n % columns);
  u32 sum = 0;
  for (int w = 0; w < words; w++) sum ^= X0(first + w) & generator[w * columns + column];
  for (int half_bits = 16; half_bits > 0; half_bits /= 2) sum ^= sum >> half_bits;
  return sum & 1;
}

// kernel: information_word
// Packs the information bits of each codeword, lowest first. The last word repeats the last bit, which no generator picks there.
DEVICE i32 information_word(INPUTS, u64 n, int bits, int words) {
  const i64 origin = n / words * bits;
  const int first = (int)(n % words) * 32;
  u32 word = 0;
  for (int i = 0; i < 32; i++) word |= (u32)(X0(origin + MIN(first + i, bits - 1)) & 1) << i;
  return (i32)word;
}
