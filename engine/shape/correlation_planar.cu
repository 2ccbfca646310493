// For a CPU. The elements of a Vector are neighbouring strands.

#define VECTORS (STRANDS / VECTOR)
#define ROWS MIN(SIDE, 4)
// The sums and their operands must fit in the registers.
#define COLUMNS (VECTOR == 16 ? ROWS : 2)

typedef struct {
  Vector re, im;
} Planar;

// Returns one step of an input. Most often its strands lie in a row, within one part.
DEVICE Planar load_step(const cf32 *x, const Strand *strands, i64 step) {
  const Strand *last = strands + VECTOR - 1;
  x += step * PART_STRANDS;
  if (last->end == strands->end && last->at + step * PART_STRANDS < last->end) {
    const Vector *halves = (const Vector *)(x + strands->at);
    return (Planar){EVENS(halves[0], halves[1]), ODDS(halves[0], halves[1])};
  }
  cf32 gathered[VECTOR];
  for (int i = 0; i < VECTOR; i++) gathered[i] = strands[i].at + step * PART_STRANDS < strands[i].end ? x[strands[i].at] : zero_cf32();
  const Vector *halves = (const Vector *)gathered;
  return (Planar){EVENS(halves[0], halves[1]), ODDS(halves[0], halves[1])};
}

DEVICE void add_products(Vector *g, const Planar (*rows)[AHEAD], const Planar (*columns)[AHEAD], bool first) {
  Vector sums[ROWS][COLUMNS];
  UNROLL for (int i = 0; i < ROWS; i++) UNROLL for (int j = 0; j < COLUMNS; j++) sums[i][j] = first ? (Vector){0} : g[i * SIDE + j];
  _Pragma("GCC unroll 1") for (int t = 0; t < AHEAD; t++) {
    UNROLL for (int j = 0; j < COLUMNS; j++) {
      Vector re = columns[j][t].re;
      IN_REGISTER(re);
      UNROLL for (int i = 0; i < ROWS; i++) sums[i][j] += rows[i][t].re * re;
    }
    UNROLL for (int j = 0; j < COLUMNS; j++) {
      Vector im = columns[j][t].im;
      IN_REGISTER(im);
      UNROLL for (int i = 0; i < ROWS; i++) sums[i][j] += rows[i][t].im * im;
    }
  }
  UNROLL for (int i = 0; i < ROWS; i++) UNROLL for (int j = 0; j < COLUMNS; j++) g[i * SIDE + j] = sums[i][j];
}

DEVICE void store_square(f32 *out, const Vector *g, const Strand *strands, int top, int left) {
  const int rows = MIN(SIDE, ANTENNAS - top), columns = MIN(SIDE, ANTENNAS - left);
  out += (i64)(top * ANTENNAS + left) * BINS;
  if (strands->to >= 0 && strands[VECTOR - 1].to == strands->to + VECTOR - 1) {
    for (int a = 0; a < rows; a++)
      for (int b = 0; b < columns; b++) *(Vector *)(out + strands->to + (i64)(a * ANTENNAS + b) * BINS) = g[a * SIDE + b];
    return;
  }
  for (int a = 0; a < rows; a++)
    for (int i = 0; i < VECTOR && strands[i].to >= 0; i++)
      for (int b = 0; b < columns; b++) out[strands[i].to + (i64)(a * ANTENNAS + b) * BINS] = g[a * SIDE + b][i];
}

STAGE {
  SHARED Planar rows[VECTORS][SIDE][AHEAD], columns[VECTORS][SIDE][AHEAD];
  SHARED Vector g[VECTORS][SIDE * SIDE];
  OPEN_PARTS;
  Strand strands[STRANDS];
  for (int i = 0; i < STRANDS; i++) strands[i] = strand_of(FIRST_STRAND + i, end_part);
  const int vectors = (int)MIN(VECTORS, CEIL_DIV(end_part * PART_STRANDS - FIRST_STRAND, VECTOR));

  for (int step = 0; step < STEPS; step += AHEAD) {
    for (int input = 0; input < SIDE; input++) {
      const cf32 *row = AT(const cf32, rings[MIN(TOP + input, ANTENNAS - 1)]), *column = AT(const cf32, rings[MIN(LEFT + input, ANTENNAS - 1)]);
      for (int t = 0; t < AHEAD; t++) {
        for (int v = 0; v < vectors; v++) {
          const Planar x = load_step(row, strands + v * VECTOR, step + t);
          rows[v][input][t] = (Planar){x.re + x.im, x.im - x.re};
          columns[v][input][t] = TOP == LEFT ? x : load_step(column, strands + v * VECTOR, step + t);
        }
      }
    }
    for (int v = 0; v < vectors; v++)
      for (int a = 0; a < SIDE; a += ROWS)
        for (int b = 0; b < SIDE; b += COLUMNS) add_products(g[v] + a * SIDE + b, rows[v] + a, columns[v] + b, step == 0);
  }
  for (int v = 0; v < vectors; v++) store_square(out, g[v], strands + v * VECTOR, TOP, LEFT);
}
