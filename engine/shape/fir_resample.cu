// The FIR filter that interpolates, for many lanes.
//
// A piece of work is RUN outputs that lie whole periods apart, so that one read of a tap serves them all. The taps are
// stored by depth and then by output, so neighbouring lanes read neighbouring taps. Shared memory holds the samples for
// DEPTH taps at a time, which allows any length.

#define PER_LANE CEIL_DIV(SLOTS, LANES)
#define INPUT_GAP (PIECES / PERIOD * STRIDE)

// Returns a slot's piece, or PIECES for none. With more slots than pieces, each stands for an input.
DEVICE int piece_in(Params p, i64 first, int slot) {
  if (SLOTS == PIECES || slot == 0) return MIN(slot, PIECES);
  i64 phase = phase_of(p, first), piece = CEIL_DIV((i64)slot * INTERPOLATION - phase, DECIMATION);
  return piece < PIECES && (phase + piece * DECIMATION) / INTERPOLATION == slot ? (int)piece : PIECES;
}

DEVICE void load_tile(const Stage *s, Params p, LOCAL Sample *tile, int size, i64 start, i64 end, bool checked) {
  EACH(i, size) tile[i] = start + i >= p.horizon && start + i < end ? sample(s, p, start + i, checked) : typed(zero, Sample)();
}

DEVICE void store(const Stage *s, const Sum *sums, i64 first, int count, bool checked) {
  UNROLL for (int j = 0; j < RUN; j++) {
    if (j * PIECES < count) OUTPUT(first + j * PIECES, typed2(cast, Out, Sum)(sums[j]));
  }
}

STAGE {
  SHARED Sample tile[TILE_STRIDE + DEPTH];
  OPEN_TILE(first, count);
  Params p = PARAMS;
  i64 oldest = oldest_input(p, first), end = newest_input(p, first + count - 1) + 1;

  Sum sums[PER_LANE][RUN];
  for (int mine = 0; mine < PER_LANE; mine++) {
    UNROLL for (int j = 0; j < RUN; j++) sums[mine][j] = typed(zero, Sum)();
  }
  for (int done = 0; done < p.length; done += DEPTH) {
    int depth = MIN(DEPTH, (int)p.length - done);
    WITH_CHECKS(load_tile(s, p, tile, (int)TILE_STRIDE + depth, oldest + done, end, checked));
    BARRIER;
    for (int mine = 0; mine < PER_LANE; mine++) {
      int piece = piece_in(p, first, lane + mine * LANES);
      if (piece >= MIN(PIECES, count)) continue;
      LOCAL const Sample *x = tile + (oldest_input(p, first + piece) - oldest);
      GLOBAL const Tap *taps = AT(const Tap, p.taps) + (i64)done * PERIOD + (u64)(first + piece) % PERIOD;
      for (int k = 0; k < depth; k++) {
        Tap tap = taps[(i64)k * PERIOD];
        UNROLL for (int j = 0; j < RUN; j++) sums[mine][j] = typed2(mac, Sample, Tap)(sums[mine][j], x[k + j * INPUT_GAP], tap);
      }
    }
    BARRIER;
  }
  for (int mine = 0; mine < PER_LANE; mine++) {
    int piece = piece_in(p, first, lane + mine * LANES);
    if (piece < PIECES) {
      WITH_CHECKS(store(s, sums[mine], first + piece, count - piece, checked));
    }
  }
}
