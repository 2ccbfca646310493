DEVICE u8 dvbs2_interleaver(INPUTS, i64 frame, i64 symbol, int bits, int first, int per_symbol, int per_bit) {
  u8 label = 0;
  UNROLL for (int j = 0; j < bits; j++) label = label << 1 | X0(frame + first + symbol * per_symbol + j * per_bit);
  return label;
}
