// Parity bit i + j·LAYERS is the sum of all accumulators up to that one. So each of 360 rows j sums its own over the layers i,
// and then adds the totals of the rows before it.

#define ROWS 360

DEVICE void sum_rows(INPUTS, LOCAL u8 *sums, LOCAL u8 *totals, i64 origin) {
  GLOBAL const i32 *terms = AT(const i32, PARAMS.terms), *ends = AT(const i32, PARAMS.ends);
  EACH(j, ROWS) totals[j] = 0;
  for (int i = 0, t = 0; i < LAYERS; i++) {
    for (const int end = ends[i]; t < end; t++) {
      const int wraps = ROWS - terms[t] % ROWS;
      const i64 first = origin + terms[t];
      int j = lane;
      for (; j < wraps; j += LANES) totals[j] ^= INPUT(first + j);
      for (; j < ROWS; j += LANES) totals[j] ^= INPUT(first - ROWS + j);
    }
    EACH(j, ROWS) sums[i * ROWS + j] = totals[j];
  }
}

STAGE {
  SHARED u8 sums[LAYERS * ROWS], totals[ROWS];
  OPEN_JOB;
  const i64 frame = s->job.first / TILE + GROUP, out = frame * TILE;
  if (out >= s->job.first + s->job.count) return;
  WITH_CHECKS(sum_rows(s, checked, sums, totals, frame * BITS));
  BARRIER;
  if (lane == 0) {
    for (int j = 0, before = 0; j < ROWS; j++) before ^= totals[j], totals[j] ^= before;
  }
  BARRIER;

  const int lo = (int)MAX(s->job.first - out, 0), hi = (int)MIN(s->job.first + s->job.count - out, TILE), parity = MAX(lo, BITS);
  WITH_CHECKS(EACH(k, MIN(hi, BITS) - lo) OUTPUT(out + lo + k, INPUT(frame * BITS + lo + k)));
  WITH_CHECKS(EACH(k, hi - parity) {
    const u32 i = (u32)(parity - BITS + k) % LAYERS;
    const u32 j = (u32)(parity - BITS + k) / LAYERS;
    OUTPUT(out + parity + k, (u8)(sums[i * ROWS + j] ^ totals[j]));
  });
}
