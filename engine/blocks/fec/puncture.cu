DEVICE i64 puncture(u64 n, u64 in, u64 out, GLOBAL const u8 *places) { return n / out * in + places[n % out]; }

// kernel: depuncture. ranks numbers the pattern's ones from 1, and is 0 at its holes.
DEVICE u8 depuncture(INPUTS, u64 n, u64 in, u64 out, GLOBAL const u8 *ranks, u8 symbol) {
  u8 rank = ranks[n % out];
  return rank ? X0((i64)(n / out * in) + rank - 1) : symbol;
}
