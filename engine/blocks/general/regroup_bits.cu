DEVICE u32 reversed(u32 x, int bits) {
  x = (x & 0x55555555u) << 1 | (x >> 1 & 0x55555555u);
  x = (x & 0x33333333u) << 2 | (x >> 2 & 0x33333333u);
  x = (x & 0x0f0f0f0fu) << 4 | (x >> 4 & 0x0f0f0f0fu);
  x = (x & 0x00ff00ffu) << 8 | (x >> 8 & 0x00ff00ffu);
  return (x << 16 | x >> 16) >> (32 - bits);
}

// Joins the inputs that hold some of the output's bits, in the output's order, and cuts those bits out.
DEVICE Out regroup_bits(INPUTS, i64 n, u32 in, u32 out, i64 offset) {
  u64 first = n * out + offset, joined = 0;
  u32 skipped = (u32)(first % in), bits = 0;
  for (i64 i = first / in; bits < skipped + out; i++, bits += in) {
    u32 word = (u32)X0(i) & (0xffffffffu >> (32 - in));
    word = IN_MSB_FIRST == OUT_MSB_FIRST ? word : reversed(word, in);
    joined = OUT_MSB_FIRST ? joined << in | word : joined | (u64)word << bits;
  }
  return (Out)((u32)(joined >> (OUT_MSB_FIRST ? bits - skipped - out : skipped)) & (0xffffffffu >> (32 - out)));
}
