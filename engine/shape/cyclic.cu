// Gives element (n + first) mod length. A 64-bit division would take longer than most blocks behind it, so the quotient
// comes from the inverse, 2^64 / length. It is at most 3 too small.
DEVICE Out cyclic(u64 n, u64 first, u32 length, u64 inverse, GLOBAL const Out *list) {
  const u64 i = n + first, high = i >> 32, low = (u32)i;
  u32 rest = (u32)(i - (high * (inverse >> 32) + (high * (u32)inverse >> 32) + (low * (inverse >> 32) >> 32)) * length);
  rest -= rest >= 2 * length ? 2 * length : 0;
  return list[rest >= length ? rest - length : rest];
}
