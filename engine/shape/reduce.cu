// Output n combines ROWS inputs that lie WIDTH apart.

DEVICE i64 first_input(i64 n) { return (i64)((u64)n / WIDTH * ((u64)ROWS * WIDTH) + (u64)n % WIDTH); }

#if LANES == 1 && SLICES == 1

// One lane goes along the rows, which vectorises.
DEVICE void combine_rows(const Stage *s, Params p, LOCAL In *partial, i64 first, int count, bool checked) {
  for (int done = 0, run; done < count; done += run) {
    i64 at = first_input(first + done);
    run = MIN(count - done, WIDTH - (int)(at % WIDTH));
    EACH(i, run) partial[done + i] = INPUT(at + i);
    for (i64 row = 1; row < ROWS; row++)
      EACH(i, run) partial[done + i] = COMBINE(partial[done + i], INPUT(at + row * WIDTH + i));
  }
}

#else

// Each output's rows are divided among SLICES lanes, and a tree combines their results.
DEVICE void combine_rows(const Stage *s, Params p, LOCAL In *partial, i64 first, int count, bool checked) {
  EACH(piece, TILE * SLICES) {
    // Neighbouring lanes read neighbouring elements.
    int column = WIDTH < 8 ? piece / SLICES : piece % TILE, slice = WIDTH < 8 ? piece % SLICES : piece / TILE;
    if (column < count) {
      i64 at = first_input(first + column);
      In result = INPUT(at + (i64)slice * WIDTH);
      for (i64 row = slice + SLICES; row < ROWS; row += SLICES) result = COMBINE(result, INPUT(at + row * WIDTH));
      partial[slice * TILE + column] = result;
    }
  }
}

#endif

STAGE {
  SHARED In partial[TILE * SLICES];
  OPEN_TILE(first, count);
  Params p = PARAMS;
  WITH_CHECKS(combine_rows(s, p, partial, first, count, checked));
  BARRIER;
  for (int upper = TILE * SLICES / 2; upper >= TILE; upper /= 2) {
    EACH(i, upper) if (i % TILE < count) partial[i] = COMBINE(partial[i], partial[upper + i]);
    BARRIER;
  }
  WITH_CHECKS(EACH(i, count) OUTPUT(first + i, partial[i]));
}
