// It moves bits, since a CPU would take a choice among floats as a branch, and scrambling defeats those.
DEVICE cf32 turned(cf32 x, u32 quarters) {
  union {
    f32 part[2];
    u64 bits;
  } z = {{x.re, x.im}};
  const u32 swap = quarters % 2 * 32;
  z.bits = (z.bits << swap | z.bits >> swap) ^ (u64)((quarters + 1) / 2 % 2) << 31 ^ (u64)(quarters / 2) << 63;
  return make_cf32(z.part[0], z.part[1]);
}

// layout has an entry for each symbol of a PLFRAME. Its lowest two bits are the quarter turns that scramble that. The rest
// is the symbol's index among the frame's data, or else the complement of its index among the known symbols.
DEVICE cf32 dvbs2_physical(INPUTS, i64 frame, i64 sample, GLOBAL const i32 *layout, GLOBAL const cf32 *known) {
  if (sample & 1) return zero_cf32();
  const i32 entry = layout[sample >> 1], index = entry >> 2;
  return turned(index < 0 ? known[~index] : X0(frame + index), entry & 3);
}
