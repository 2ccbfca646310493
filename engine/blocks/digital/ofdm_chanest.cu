// How well the sync symbols fit an offset of so many carriers. With two, `known` is the second word over the first, which
// the symbols' ratio must follow. With one, its real part is the power of the steps between the word's carriers.
DEVICE f32 fit_of(PACKET, int offset, GLOBAL const cf32 *known) {
  cf32 sum = cf(0, 0);
  for (int k = MAX(-offset, 0); k < MIN(SIZE, SIZE - offset - (SYNC_WORDS == 1 ? 2 : 0)); k++) {
    if (known[k].re == 0 && known[k].im == 0) continue;
    const cf32 first = GET(k + offset);
#if SYNC_WORDS == 2
    sum = add_cf32(sum, cmul(cconj(cmul(first, known[k])), GET(SIZE + k + offset)));
#else
    sum.re += known[k].re * cnorm(sub_cf32(first, GET(k + offset + 2)));
#endif
  }
  // The magnitude, without squaring what is a power already.
  const f32 larger = MAX(fabsf(sum.re), fabsf(sum.im));
  return larger * sqrtf(cnorm(cf(sum.re / larger, sum.im / larger)));
}

// Gives the channel's taps, and with WITH_OFFSET then the carrier offset. Tap k is the last sync symbol's carrier
// `sources[k]`, times `inverses[k]`.
DEVICE void ofdm_chanest(PACKET, int lowest, int highest, GLOBAL const cf32 *known, GLOBAL const i32 *sources, GLOBAL const cf32 *inverses) {
  // Each lane tries a run of the even offsets. The first of the best wins.
  const int offsets = (highest - lowest) / 2 + 1, run = CEIL_DIV(MAX(offsets, 1), LANES);
  union { f32 value; u32 bits; } best = {0};
  int offset = 0;
  for (int i = lane * run; i < MIN((lane + 1) * run, offsets); i++) {
    const f32 fit = fit_of(s, checked, packet, lowest + 2 * i, known);
    if (fit > best.value) best.value = fit, offset = lowest + 2 * i;
  }
  packet->shared[2 * lane] = best.bits, packet->shared[2 * lane + 1] = (u32)offset;
  BARRIER;
  // Floats that are not negative are ordered as their bits are.
  int winner = 0;
  for (int other = 1; other < MIN(offsets, LANES); other++) winner = packet->shared[2 * other] > packet->shared[2 * winner] ? other : winner;
  offset = (int)packet->shared[2 * winner + 1];

  EACH(k, SIZE) {
    const int at = sources[k] + offset;
    PUT(k, sources[k] >= 0 && at >= 0 && at < SIZE ? cmul(GET((SYNC_WORDS - 1) * SIZE + at), inverses[k]) : cf(0, 0));
  }
  EACH(i, WITH_OFFSET) PUT(SIZE, cf((f32)offset, 0));
}
