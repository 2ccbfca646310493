// A recurrence as a parallel scan.
//
// Each lane runs its chunk from a zero state. The true state after a chunk is that result plus the state before it,
// carried across the chunk, and a scan finds all of those at once. Each lane then runs its chunk again, from its true state.
//
// Bands are joined in the same way. If a job has several, pass 0 leaves the state after each in scratch memory, and
// pass 1 scans those before it computes the outputs.

// Carries the states of one chunk into those of another, a gap later.
DEVICE void join(const Stage *s, LOCAL Carry *states, int chunk, int column, int gap, int level) {
  LOCAL Carry *slot = states + chunk * COLUMNS + column;
  Carry later = *slot;
  carry(s, &later, slot - gap * COLUMNS, level);
  *slot = later;
}

// Brent and Kung's scan, in place, over rows of states that lie 2^level chunks apart.
DEVICE void scan(const Stage *s, LOCAL Carry *states, int count, int level) {
  int height = 0;
  while (1 << height < count) height++;
  for (int step = 0;; step++) {
    BARRIER;
    if (step == 2 * height) return;
    const int down = step >= height, rung = down ? 2 * height - 1 - step : step, gap = 1 << rung;
    EACH(j, ((count - down * gap) >> (rung + 1)) * COLUMNS) {
      join(s, states, (j / COLUMNS * 2 + 2 + down) * gap - 1, j % COLUMNS, gap, level + rung);
    }
  }
}

DEVICE GLOBAL Carry *after_band(const Stage *s, Tile t, int band, int column) {
  return AT(Carry, s->job.scratch) + (i64)band * WIDTH + t.left + column;
}

// Leaves the states that a tile starts from in the last of so many rows. Bands that lie CHUNKS apart are joined first,
// so that there may be any number.
DEVICE void join_bands(const Stage *s, Tile t, LOCAL Carry *states, int count) {
  EACH(piece, count * COLUMNS) {
    states[piece] = at_rest();
    for (int band = (t.band - count + piece / COLUMNS) % CHUNKS; band < t.band && has_column(t, piece); band += CHUNKS) {
      Carry later = *after_band(s, t, band, piece % COLUMNS);
      if (band >= CHUNKS) carry(s, &later, states + piece, 2 * LEVELS);
      states[piece] = later;
    }
  }
  scan(s, states, count, LEVELS);
}

// How many of a piece's rows belong to the job. It is negative for a piece outside the job.
DEVICE int rows_of(Tile t, int piece) {
  int rows = t.rows - !has_element(t, (t.rows - 1) * COLUMNS + piece % COLUMNS);
  return has_column(t, piece) ? MIN(rows - piece / COLUMNS * CHUNK, CHUNK) : -1;
}

DEVICE GLOBAL Carry *kept(const Stage *s, u64 states, Tile t, int piece) {
  return AT(Carry, states) + (u64)(t.first + piece % COLUMNS) % WIDTH;
}

STAGE {
  SHARED In tile[ROWS * COLUMNS];
  SHARED Carry states[PIECES], before[COLUMNS];
  OPEN_JOB;
  Tile t = tile_of(s, GROUP, 0);
  bool finishing = pass == s->job.passes - 1;
  if (t.rows == 0 || (t.last && !finishing)) return;
  Rule rule = rule_of(s);
  int chunks = CEIL_DIV(t.rows, CHUNK);

  const int joined = finishing ? MIN(t.band, CHUNKS) : 0;
  join_bands(s, t, states, joined);
  EACH(column, COLUMNS) {
    if (joined > 0)
      before[column] = states[(joined - 1) * COLUMNS + column];
    else
      before[column] = t.band > 0 ? at_rest() : *kept(s, s->job.state_in, t, column);
  }
  WITH_CHECKS(EACH(i, t.rows * COLUMNS) if (has_element(t, i)) tile[i] = INPUT(index_of(t, i)));
  BARRIER;
  EACH(piece, chunks * COLUMNS) {
    Carry state = piece < COLUMNS ? before[piece] : at_rest();
    LOCAL In *x = tile + top_of(piece);
    for (int row = 0, rows = rows_of(t, piece); row < rows; row++) advance(&rule, &state, x[row * COLUMNS]);
    states[piece] = state;
  }
  scan(s, states, chunks, 0);
  if (!finishing) {
    EACH(column, COLUMNS) if (has_column(t, column)) *after_band(s, t, t.band, column) = states[PIECES - COLUMNS + column];
    return;
  }

  EACH(piece, chunks * COLUMNS) {
    Carry state = piece < COLUMNS ? before[piece] : states[piece - COLUMNS];
    LOCAL In *x = tile + top_of(piece);
    int rows = rows_of(t, piece);
    for (int row = 0; row < rows; row++) x[row * COLUMNS] = advance(&rule, &state, x[row * COLUMNS]);
    if (t.last && piece / COLUMNS == chunks - 1 && rows >= 0) *kept(s, s->job.state_out, t, piece) = state;
  }
  BARRIER;
  WITH_CHECKS(EACH(i, t.rows * COLUMNS) if (has_element(t, i)) OUTPUT(index_of(t, i), tile[i]));
}
