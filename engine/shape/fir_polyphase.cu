// The FIR filter that does not interpolate, for many lanes.
//
// The input is seen as rows of DECIMATION samples, and each column, or phase, is a filter that does not decimate.
// A piece of work is one phase of RUN consecutive outputs: it slides a window down its column in registers, so that
// one read of a sample and one of a tap serve RUN products. The phases are summed at the end. Shared memory holds
// PHASES columns and the rows for DEPTH taps at a time, which allows any length and any decimation.

#define PIECES (RUNS * PHASES)
#define PER_LANE CEIL_DIV(PIECES, LANES)

// Loads rows of the tile, the first from index start. Nothing at or after end is read: no output of the job needs that.
DEVICE void load_with_checks(const Stage *s, Params p, LOCAL Sample *tile, int rows, i64 start, i64 end) {
  EACH(i, rows * PHASES) {
    i64 n = start + (PHASES == DECIMATION ? i : (i64)(i / PHASES) * DECIMATION + i % PHASES);
    tile[i] = n >= p.horizon && n < end ? sample(s, p, n, true) : typed(zero, Sample)();
  }
}

// The same, where nothing needs a check. A piece takes every RUNS-th row of its phase, LOADS at a time, so that their waits
// for memory overlap. Its oscillator is computed once, and turned from there by a table.
DEVICE void load(const Stage *s, Params p, LOCAL Sample *tile, int rows, i64 start, i64 end) {
  const bool checked = false;
  const int last = (int)MIN(end - 1 - start, 0x7fffffff);
  EACH(piece, PIECES) {
    const int top = piece / PHASES * DECIMATION + piece % PHASES;
#ifdef MIX
    const i64 n = start + top;
    const cf32 phasor = cis(MIX);
#endif
    for (int done = 0; done * PIECES + piece < rows * PHASES; done += LOADS) {
      In x[LOADS];
      UNROLL for (int k = 0; k < LOADS; k++) x[k] = INPUT(start + MIN(top + (done + k) * (RUNS * DECIMATION), last));
      UNROLL for (int k = 0; k < LOADS; k++) {
        Sample y = typed2(cast, Sample, In)(x[k]);
#ifdef MIX
        y = cmul(y, cmul(phasor, AT(const cf32, p.turns)[done + k]));
#endif
        if ((done + k) * PIECES + piece < rows * PHASES) tile[(done + k) * PIECES + piece] = y;
      }
    }
  }
}

// Applies up to RUN taps. The window holds the RUN - 1 samples before x.
DEVICE void slide(Sum *sums, Sample *window, LOCAL const Sample *x, GLOBAL const Tap *taps, int count) {
  UNROLL for (int k = 0; k < RUN; k++) {
    if (k < count) {
      window[(k + RUN - 1) % RUN] = x[k * PHASES];
      Tap tap = taps[k * DECIMATION];
      UNROLL for (int j = 0; j < RUN; j++) sums[j] = typed2(mac, Sample, Tap)(sums[j], window[(k + j) % RUN], tap);
    }
  }
}

DEVICE void filter_phase(Sum *sums, LOCAL const Sample *x, GLOBAL const Tap *taps, int count) {
  Sample window[RUN];
  UNROLL for (int j = 0; j < RUN - 1; j++) window[j] = x[j * PHASES];
  x += (RUN - 1) * PHASES;
  for (; count >= RUN; count -= RUN, x += RUN * PHASES, taps += RUN * DECIMATION) slide(sums, window, x, taps, RUN);
  slide(sums, window, x, taps, count);
}

DEVICE Out sum_phases(LOCAL const Sum *partial, int output) {
  partial += output / RUN * (RUN * PHASES) + output % RUN;
  Sum total = partial[0];
  for (int phase = 1; phase < PHASES; phase++) total = typed(add, Sum)(total, partial[phase * RUN]);
  return typed2(cast, Out, Sum)(total);
}

STAGE {
  SHARED cf32 memory[CEIL_DIV(SHARED_BYTES, 8)];
  LOCAL Sample *tile = (LOCAL Sample *)memory;
  LOCAL Sum *partial = (LOCAL Sum *)memory;
  OPEN_TILE(first, count);
  Params p = PARAMS;
  int length = (int)p.length, runs = CEIL_DIV(count, RUN);
  i64 end = newest_input(p, first + count - 1) + 1;

  Sum sums[PER_LANE][RUN];
  for (int mine = 0; mine < PER_LANE; mine++) {
    UNROLL for (int j = 0; j < RUN; j++) sums[mine][j] = typed(zero, Sum)();
  }
  for (int left = 0; left < MIN(DECIMATION, length); left += PHASES) {
    for (i64 corner = left; corner < length; corner += (i64)DEPTH * DECIMATION) {
      int remaining = length - (int)corner, rows = runs * RUN - 1 + MIN(DEPTH, CEIL_DIV(remaining, DECIMATION));
      const i64 start = oldest_input(p, first) + corner;
      if (s->job.checked || start < p.horizon)
        load_with_checks(s, p, tile, rows, start, end);
      else
        load(s, p, tile, rows, start, end);
      BARRIER;
      for (int mine = 0; mine < PER_LANE; mine++) {
        int piece = lane + mine * LANES, run = piece / PHASES, phase = piece % PHASES;
        if (run < runs && left + phase < DECIMATION && phase < remaining)
          filter_phase(sums[mine], tile + run * (RUN * PHASES) + phase, AT(const Tap, p.taps) + corner + phase,
                       MIN(DEPTH, CEIL_DIV(remaining - phase, DECIMATION)));
      }
      BARRIER;
    }
  }
  for (int mine = 0; mine < PER_LANE; mine++) {
    int piece = lane + mine * LANES;
    if (piece < PIECES) {
      UNROLL for (int j = 0; j < RUN; j++) partial[piece * RUN + j] = sums[mine][j];
    }
  }
  BARRIER;
  WITH_CHECKS(EACH(i, count) OUTPUT(first + i, sum_phases(partial, i)));
}
