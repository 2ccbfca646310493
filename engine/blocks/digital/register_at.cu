// The register at item n · SPACING. Leap j has what each of the register's bits becomes in 2^j items.
DEVICE u64 register_at(i64 n, GLOBAL const u64 *leaps, u64 settled, i64 origin) {
  u64 state = settled;
  for (i64 items = PLACE(n * SPACING) - SETTLING; items > 0; items /= 2, leaps += WIDTH) {
    if (items % 2 == 0) continue;
    u64 moved = 0;
    for (int bit = 0; bit < WIDTH; bit++) moved ^= leaps[bit] & -(state >> bit & 1);
    state = moved;
  }
  return state;
}
