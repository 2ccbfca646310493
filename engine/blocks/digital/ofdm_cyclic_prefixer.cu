// starts has each symbol's offset in one round of the prefix lengths. Round 0 would begin at output `origin` and input item
// `row`. The packet is the input items from `first` up to `end`, followed by the last one's fade-out.
DEVICE cf32 ofdm_cyclic_prefixer(INPUTS, i64 n, i64 origin, i64 row, i64 first, i64 end, GLOBAL const i32 *starts,
                                 GLOBAL const f32 *flank) {
  const u64 place = n - origin;
  int i = (int)(place % ROUND), slot = 0;
  for (int count = PREFIXES; count > 1; count -= count / 2) slot += starts[slot + count / 2] <= i ? count / 2 : 0;
  const int prefix = (PREFIXES > 1 ? starts[slot + 1] - starts[slot] : ROUND) - SIZE;
  const i64 symbol = row + (i64)(place / ROUND) * PREFIXES + slot;
  i -= PREFIXES > 1 ? starts[slot] : 0;

  cf32 y = cf(0, 0);
  if (symbol < end) y = X0(symbol * SIZE + i - prefix + (i < prefix ? SIZE : 0));
  if (i >= FLANK) return y;
  y = cscale(y, flank[i]);
  return symbol > first ? mac_cf32_f32(y, X0((symbol - 1) * SIZE + i), flank[FLANK - 1 - i]) : y;
}

// kernel: prefix_packet. The packet's detail is the number of its first prefix.
DEVICE void prefix_packet(PACKET, GLOBAL const i32 *starts, GLOBAL const f32 *flank) {
  const i64 slot = DETAILS[0], origin = -starts[slot], first = packet->in / SIZE, end = first + packet->length / SIZE;
  EACH_OUTPUT(i) PUT(i, ofdm_cyclic_prefixer(s, checked, i, origin, first - slot, first, end, starts, flank));
}
