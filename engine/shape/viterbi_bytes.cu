// A run is a byte. Output n is traced back DELAY runs from the best state after its own. A group takes TILE outputs,
// counted from the start of the stream so that any chunking gives the same bytes, and WARM runs before them.

FULL_WIDTH STAGE {
  SHARED i32 paths[2 * STATES] ALIGNED(16);
  SHARED u32 pairs[(WARM + TILE) * RUN] ALIGNED(16);
  SHARED i32 kept[DELAY + TILE][STATES + 1];  // An odd width spreads the lanes over the banks.
  OPEN_JOB;
  const i64 base = (s->job.first / TILE + GROUP) * TILE;
  const int from = (int)MAX(s->job.first - base, 0), count = (int)MIN(s->job.first + s->job.count - base, TILE);
  if (count <= 0) return;
  u32 signs[LANE_BUTTERFLIES];
  load_signs(signs, AT(const u32, PARAMS.signs));
  WITH_CHECKS(EACH(t, (WARM + count) * RUN) {
    i64 n = 2 * (base * RUN + t);
    pairs[t] = paired(weight(INPUT(n)), weight(INPUT(n + 1)));
  });
  EACH(state, STATES) paths[state] = 0;
  BARRIER;

  for (int run = -WARM; run < count; run++) {
    LOCAL const i32 *now = advance(paths, pairs + (WARM + run) * RUN, RUN, signs);
    if (run >= -DELAY) EACH(state, STATES) kept[DELAY + run][state] = now[state];
  }
  BARRIER;
  for (int i = from + lane; i < count; i += LANES) {
    i32 best = kept[DELAY + i][0];
    for (int state = 1; state < STATES; state++) best = MIN(best, kept[DELAY + i][state]);
    for (int run = DELAY - 1; run >= 0; run--) best = kept[run + i][best & (STATES - 1)];
    u8 byte = 0;
    UNROLL for (int k = 0; k < RUN; k++) byte |= (best >> k & 1) << (RUN - 1 - k);
    WITH_CHECKS(OUTPUT(base + i, byte));
  }
}
