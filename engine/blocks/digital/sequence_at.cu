DEVICE u32 odd_ones(u64 word) {
  u32 folded = (u32)word ^ (WIDTH > 32 ? (u32)(word >> 32) : 0);
  folded ^= folded >> 1, folded ^= folded >> 2;
  return (folded & 0x11111111) * 0x11111111 >> 28 & 1;
}

// The bits for item n, from the nearest state before it. Row j has the bits of a state that add up to its j-th output.
DEVICE u8 sequence_at(INPUTS, u64 n, GLOBAL const u64 *head, GLOBAL const u64 *rows, u64 settled, i64 origin) {
  i64 place = PLACE((i64)n), gap = n % SPACING;
  if (place < SETTLING) return (u8)head[place];
  u64 state = place - SETTLING < gap ? settled : X0((i64)(n / SPACING));
  rows += MIN(place - SETTLING, gap) * STEPS;
  u32 bits = 0;
  UNROLL for (int k = 0; k < STEPS; k++) bits |= odd_ones(rows[k] & state) << k;
  return (u8)bits;
}
