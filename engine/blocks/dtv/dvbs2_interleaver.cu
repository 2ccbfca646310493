// Symbol n lies in the same frame as symbol near.
DEVICE u8 dvbs2_interleaver(INPUTS, i64 n, u64 near, u32 symbols, int bits, int first, int per_symbol, int per_bit) {
  const i64 frame = near / symbols * symbols;
  u8 label = 0;
  UNROLL for (int j = 0; j < bits; j++) label = label << 1 | X0(frame * bits + first + (n - frame) * per_symbol + j * per_bit);
  return label;
}
