// The layout of the scans and the sliding window. A job is rows of WIDTH elements; only its last row may be short.
//
// A band is ROWS rows. A group takes a tile: COLUMNS neighbouring columns of one band. A piece of its work is one
// chunk, which is CHUNK rows of one column. Elements and pieces are numbered along the rows.

#define ROWS (CHUNKS * CHUNK)
#define PIECES (CHUNKS * COLUMNS)
#define STRIPS CEIL_DIV(WIDTH, COLUMNS)

typedef struct {
  i64 first, end;  // the tile's first element, and the end of the job
  int band, rows;  // a band after the job has no rows
  int left;        // the first column
  bool last;
} Tile;

// Returns a group's tile. The first groups take the `earlier` bands before the job.
DEVICE Tile tile_of(const Stage *s, int group, int earlier) {
  Tile t;
  t.band = group / STRIPS - earlier;
  t.left = group % STRIPS * COLUMNS;
  i64 remaining = s->job.count - (i64)t.band * TILE;
  t.end = s->job.first + s->job.count;
  t.first = t.end - remaining + t.left;
  t.rows = (int)CEIL_DIV(MAX(MIN(remaining, TILE), 0), WIDTH);
  t.last = remaining <= TILE;
  return t;
}

DEVICE bool has_column(Tile t, int i) { return WIDTH % COLUMNS == 0 || t.left + i % COLUMNS < WIDTH; }

DEVICE i64 index_of(Tile t, int i) { return t.first + (WIDTH == COLUMNS ? i : (i64)(i / COLUMNS) * WIDTH + i % COLUMNS); }

// Whether an element of the tile's rows belongs to the job.
DEVICE bool has_element(Tile t, int i) { return WIDTH == 1 || (has_column(t, i) && index_of(t, i) < t.end); }

// The element that starts a piece.
DEVICE int top_of(int piece) { return piece / COLUMNS * (CHUNK * COLUMNS) + piece % COLUMNS; }
