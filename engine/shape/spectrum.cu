// kernel: spectrum_slices
// Output n sums bin n % SIZE of ROWS transforms. A job may begin and end inside a row, so it has a tile to spare. If it has
// few, several groups each sum a slice of a tile's transforms into the scratch memory, and a second pass adds the slices.

DEVICE int tiles_of(const Stage *s) { return (int)CEIL_DIV((u64)s->job.count, TILE) + 1; }
DEVICE int slices_of(const Stage *s) { return MAX(MIN(MOST_GROUPS / tiles_of(s), MOST_SLICES), 1); }

#define PARTIAL(slice, n) AT(f32, s->job.scratch)[(slice) * s->job.count + (n) - s->job.first]

// Declares the group's slice, and its tile's outputs: those from start + from up to start + to.
#define OPEN_SLICE                                                                         \
  const int slice = GROUP % slices;                                                        \
  const i64 start = (i64)((u64)s->job.first / SIZE * SIZE) + (i64)(GROUP / slices) * TILE; \
  if (start >= s->job.first + s->job.count) return;                                        \
  const int from = (int)MAX(s->job.first - start, 0), to = (int)MIN(s->job.first + s->job.count - start, TILE)

// kernel: spectrum
// In each step a group transforms FOLD rows of each of its averages. The sums stay in registers, in the order in which the
// passes leave the bins, and are sorted once at the end.

// All the groups share the second pass.
DEVICE void add_slices(INPUTS, int slices, int group) {
  const int share = CEIL_DIV(CEIL_DIV(TILE, slices), LANES) * LANES;
  const i64 first = s->job.first + (i64)group * share;
  EACH(i, MIN(share, s->job.first + s->job.count - first)) {
    f32 sum = 0;
    for (int slice = 0; slice < slices; slice++) sum += PARTIAL(slice, first + i);
    OUTPUT(first + i, sum);
  }
}

STAGE_FOR(RESIDENT) {
  SHARED Point points[PADDED(POINTS)];
  OPEN_JOB;
  const int slices = slices_of(s);
  if (pass > 0) {
    WITH_CHECKS(if (slices > 1) add_slices(s, checked, slices, GROUP));
    return;
  }
  OPEN_SLICE;
  GLOBAL const cf32 *twiddles = AT(const cf32, PARAMS.twiddles);
  f32 sums[PER_LANE][16] = {{0}};
  for (int top = slice * FOLD; top < ROWS; top += slices * FOLD) {
    WITH_CHECKS(OWN_PIECES(mine, piece) {
      const int average = ROW_OF(piece) / FOLD;
      const int row = top + ROW_OF(piece) % FOLD;
      const bool wanted = (TILE == SIZE || average * SIZE < to) && (ROWS % FOLD == 0 || row < ROWS);
      first_pass(s, checked, twiddles, points, piece, ((u64)start / SIZE + average) * ROWS + row, wanted);
    });
    Point x[PER_LANE][16];
    later_passes(twiddles, points, x);
    OWN_PIECES(mine, piece) {
      UNROLL for (int k = 0; k < 16; k++) sums[mine][k] += DETECT(cf(x[mine][k].re, x[mine][k].im));
    }
  }
  OWN_PIECES(mine, piece) {
    UNROLL for (int k = 0; k < 16; k++) points[place_of(piece, k)].re = sums[mine][RESULT(k)];
  }
  BARRIER;
  WITH_CHECKS(for (int i = from + lane; i < to; i += LANES) {
    f32 sum = 0;
    for (int k = 0; k < FOLD; k++) sum += points[PADDED((i / SIZE * FOLD + k) * SIZE + i % SIZE)].re;
    if (slices == 1) OUTPUT(start + i, sum);
    else PARTIAL(slice, start + i) = sum;
  });
}

// kernel: spectrum_planar
// One lane takes consecutive rows. A tile's first slice has its second pass.

STAGE {
  SHARED Planes in, out;
  SHARED f32 sums[TILE];
  OPEN_JOB;
  const int slices = slices_of(s);
  OPEN_SLICE;
  if (pass > 0 && (slices == 1 || slice > 0)) return;
  const i64 first = start + from, top = (i64)slice * ROWS / slices, bottom = (i64)(slice + 1) * ROWS / slices;
  EACH(i, CEIL_DIV(to, SIZE) * SIZE) sums[i] = 0;
  if (pass > 0) {
    for (int k = 0; k < slices; k++) EACH(i, to - from) sums[from + i] += PARTIAL(k, first + i);
  } else {
    for (i64 at = 0; at < to; at += SIZE) {
      for (i64 row = top; row < bottom; row++) {
        transform_row(s, &out, &in, (start + at) * ROWS + row * SIZE);
        EACH(i, SIZE) sums[at + i] += DETECT(cf(REAL(out)[i], IMAGINARY(out)[i]));
      }
    }
  }
  if (pass == 0 && slices > 1) {
    EACH(i, to - from) PARTIAL(slice, first + i) = sums[from + i];
  } else {
    IN_RUNS(i, first, to - from, OUTPUT(first + i, sums[from + i]));
  }
}
