// layout has an entry for each symbol of a PLFRAME. Its lowest two bits are the quarter turns that scramble that. The rest
// is the symbol's index among the frame's data, or else the complement of its index among the known symbols.
DEVICE cf32 plframe_symbol(INPUTS, u64 n, u32 length, u32 data, GLOBAL const i32 *layout, GLOBAL const cf32 *known) {
  const i32 entry = layout[n % length], index = entry >> 2;
  const cf32 x = index < 0 ? known[~index] : X0((i64)(n / length * data) + index);
  const f32 re = entry & 1 ? -x.im : x.re, im = entry & 1 ? x.re : x.im;
  return make_cf32(entry & 2 ? -re : re, entry & 2 ? -im : im);
}

DEVICE cf32 dvbs2_physical(INPUTS, u64 n, u32 length, u32 data, GLOBAL const i32 *layout, GLOBAL const cf32 *known) {
  return n % 2 ? zero_cf32() : plframe_symbol(s, checked, n / 2, length, data, layout, known);
}
