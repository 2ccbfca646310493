// A sliding window, after van Herk, Gil and Werman.
//
// A tile's rows are cut into segments as long as the window. Each window is then the start of its own segment and the
// end of the one before. So a tile has two sides: its own rows, and those a window earlier in reverse order. Both are
// scanned, starting afresh at each segment. What is left of the earlier side beyond the tile is in all windows of the
// last segment, and is combined once. If that spans many bands, pass 0 leaves the total of each in scratch memory.

#define NOTHING typed(zero, In)()
#define SIDE (ROWS * COLUMNS)

// The newest input of element i of the tile, or the one so many rows from that.
DEVICE In sample(const Stage *s, Params p, Tile t, int row, int i, bool checked) {
  i64 n = index_of(t, i) + (i64)row * WIDTH;
  return has_column(t, i) && (WIDTH == 1 || n < t.end) && n + p.ahead >= p.horizon ? INPUT(n + p.ahead) : NOTHING;
}

DEVICE GLOBAL In *band_total(const Stage *s, Params p, Tile t, int band, int i) {
  return AT(In, s->job.scratch) + (p.spanned + band + i / COLUMNS) * WIDTH + t.left + i % COLUMNS;
}

// Leaves at the start of sums each column's total over some rows, and over so many bands just before the tile.
DEVICE void total(const Stage *s, Params p, Tile t, LOCAL In *sums, int from, int to, int bands) {
  EACH(i, PIECES) sums[i] = NOTHING;
  for (int row = from; row < to; row += CHUNKS) {
    WITH_CHECKS(EACH(i, MIN(to - row, CHUNKS) * COLUMNS) sums[i] = COMBINE(sums[i], sample(s, p, t, row, i, checked)));
  }
  for (int band = t.band - bands; band < t.band; band += CHUNKS) {
    EACH(i, MIN(t.band - band, CHUNKS) * COLUMNS) {
      if (has_column(t, i)) sums[i] = COMBINE(sums[i], *band_total(s, p, t, band, i));
    }
  }
  BARRIER;
  for (int upper = CHUNKS / 2; upper >= 1; upper /= 2) {
    if (upper >= MAX(to - from, bands)) continue;
    EACH(i, upper * COLUMNS) sums[i] = COMBINE(sums[i], sums[upper * COLUMNS + i]);
    BARRIER;
  }
}

// Where the earlier side keeps what belongs to an element.
DEVICE int mirrored(Tile t, int i) { return SIDE + (t.rows - 1 - i / COLUMNS) * COLUMNS + i % COLUMNS; }

// The rows of a piece on either side.
DEVICE int rows_of(Tile t, int piece) { return MIN(t.rows - piece % PIECES / COLUMNS * CHUNK, CHUNK); }

STAGE {
  SHARED In sides[2 * SIDE], sums[2][2 * PIECES];
  SHARED int places[2 * PIECES];  // of each chunk's last row in its segment
  OPEN_JOB;
  Params p = PARAMS;
  Tile t = tile_of(s, GROUP, (int)p.spanned);
  if (pass < s->job.passes - 1) {
    if (p.spanned == 0 || t.last) return;
    total(s, p, t, sums[0], 0, ROWS, 0);
    EACH(i, COLUMNS) if (has_column(t, i)) *band_total(s, p, t, t.band, i) = sums[0][i];
    return;
  }
  if (t.band < 0 || t.rows == 0) return;

  int length = (int)p.length, beyond = (length - t.rows % length) % length, bands = p.spanned ? beyond / ROWS : 0;
  total(s, p, t, sums[1], t.rows - length, t.rows - length + beyond - bands * ROWS, bands);
  EACH(i, COLUMNS) sides[SIDE + i] = NOTHING;
  WITH_CHECKS(EACH(i, t.rows * COLUMNS) sides[i] = sample(s, p, t, 0, i, checked));
  WITH_CHECKS(EACH(i, (t.rows - 1) * COLUMNS) sides[mirrored(t, i)] = sample(s, p, t, 1 - length, i, checked));
  BARRIER;

  EACH(piece, 2 * PIECES) {
    bool earlier = piece >= PIECES;
    int place = (piece % PIECES / COLUMNS * CHUNK + (earlier ? beyond : 0)) % length - 1;
    LOCAL In *x = sides + top_of(piece);
    In sum = NOTHING;
    for (int row = 0; row < rows_of(t, piece); row++, x += COLUMNS) {
      place = place + 1 == length ? 0 : place + 1;
      // A segment's last window is that segment alone.
      *x = sum = place > 0 ? COMBINE(sum, *x) : earlier ? NOTHING : *x;
    }
    // What lies beyond the tile may dwarf a sample. Added last, it costs one rounding.
    if (earlier && piece < PIECES + COLUMNS) {
      x = sides + top_of(piece);
      int rows = MIN(rows_of(t, piece), length - beyond);
      for (int row = 0; row < rows; row++) x[row * COLUMNS] = COMBINE(sums[1][piece - PIECES], x[row * COLUMNS]);
      sum = x[(rows_of(t, piece) - 1) * COLUMNS];
    }
    sums[0][piece] = sum;
    places[piece] = place;
  }
  BARRIER;

  // Hillis and Steele's scan joins the chunks of each segment.
  int now = 0;
  for (int gap = 1; gap * CHUNK < MIN(length, t.rows); gap *= 2, now = 1 - now) {
    EACH(piece, 2 * PIECES) {
      bool joins = piece % PIECES >= gap * COLUMNS && places[piece] >= gap * CHUNK;
      sums[1 - now][piece] = joins ? COMBINE(sums[now][piece - gap * COLUMNS], sums[now][piece]) : sums[now][piece];
    }
    BARRIER;
  }
  EACH(piece, 2 * PIECES) {
    if (piece % PIECES < COLUMNS) continue;
    In before = sums[now][piece - COLUMNS];
    LOCAL In *x = sides + top_of(piece);
    int rows = MIN(rows_of(t, piece), length - 1 - places[piece - COLUMNS]);
    for (int row = 0; row < rows; row++) x[row * COLUMNS] = COMBINE(before, x[row * COLUMNS]);
  }
  BARRIER;
  WITH_CHECKS(EACH(i, t.rows * COLUMNS) if (has_element(t, i)) OUTPUT(index_of(t, i), COMBINE(sides[mirrored(t, i)], sides[i])));
}
