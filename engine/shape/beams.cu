// Common to the kernels that multiply COLUMNS streams by a matrix. A group computes SAMPLES outputs of one band of ROWS.

// Of a row's outputs, only those from lo up to hi are stored.
typedef struct {
  u64 out;
  i64 lo, hi;
} Row;

typedef struct {
  i64 lo, hi;
  u64 in[COLUMNS];
  Row rows[BANDS * ROWS];
  In weights[COLUMNS][BANDS * ROWS];
} Batch;

// kernel: beams_tiled
// A lane keeps LANE_ROWS × LANE_SAMPLES sums in registers, and DEPTH columns at a time pass through shared memory.

#define ACROSS (SAMPLES / LANE_SAMPLES)
#define PIECES (ROWS / LANE_ROWS * ACROSS)

// The weights of a lane's rows, for wide reads.
typedef struct ALIGNED(16) {
  In of[LANE_ROWS];
} Weights;

DEVICE void add_column(In *sums, LOCAL const In *samples, Weights weights) {
  UNROLL for (int j = 0; j < LANE_SAMPLES; j++) {
    const In x = samples[j * ACROSS];
    UNROLL for (int i = 0; i < LANE_ROWS; i++) sums[i * LANE_SAMPLES + j] = typed2(mac, In, In)(sums[i * LANE_SAMPLES + j], x, weights.of[i]);
  }
}

STAGE_FOR(RESIDENT) {
  SHARED In samples[DEPTH * SAMPLES];
  SHARED Weights weights[DEPTH][ROWS / LANE_ROWS];
  OPEN_HEAP;
  GLOBAL const Batch *b = (GLOBAL const Batch *)args;
  const i64 first = b->lo + (i64)(GROUP / BANDS) * SAMPLES;
  const int count = (int)MIN(SAMPLES, b->hi - first), top = GROUP % BANDS * ROWS;

  In sums[CEIL_DIV(PIECES, LANES)][LANE_ROWS * LANE_SAMPLES];
  OWN(k, piece, PIECES) UNROLL for (int i = 0; i < LANE_ROWS; i++) {
    UNROLL for (int j = 0; j < LANE_SAMPLES; j++) sums[k][i * LANE_SAMPLES + j] = typed(zero, In)();
  }
  for (int left = 0; left < COLUMNS; left += DEPTH) {
    // A lane issues all its loads before it waits for one. Those beyond an edge repeat the last, and are never used.
    In x[CEIL_DIV(DEPTH * SAMPLES, LANES)], w[CEIL_DIV(DEPTH * ROWS, LANES)];
    UNROLL OWN(k, i, DEPTH * SAMPLES) x[k] = AT(const In, b->in[MIN(left + i / SAMPLES, COLUMNS - 1)])[first + MIN(i % SAMPLES, count - 1)];
    UNROLL OWN(k, i, DEPTH * ROWS) w[k] = b->weights[MIN(left + i / ROWS, COLUMNS - 1)][top + i % ROWS];
    BARRIER;
    UNROLL OWN(k, i, DEPTH * SAMPLES) samples[i] = x[k];
    UNROLL OWN(k, i, DEPTH * ROWS) weights[i / ROWS][i % ROWS / LANE_ROWS].of[i % LANE_ROWS] = w[k];
    BARRIER;
    OWN(k, piece, PIECES) for (int column = 0; column < (COLUMNS % DEPTH ? MIN(DEPTH, COLUMNS - left) : DEPTH); column++) {
      add_column(sums[k], samples + column * SAMPLES + piece % ACROSS, weights[column][piece / ACROSS]);
    }
  }
  OWN(k, piece, PIECES) UNROLL for (int i = 0; i < LANE_ROWS; i++) {
    const Row row = b->rows[top + piece / ACROSS * LANE_ROWS + i];
    UNROLL for (int j = 0; j < LANE_SAMPLES; j++) {
      const i64 n = first + piece % ACROSS + j * ACROSS;
      if (row.lo <= n && n < row.hi) AT(In, row.out)[n] = sums[k][i * LANE_SAMPLES + j];
    }
  }
}

// kernel: beams_planar
// For a CPU. Since w · x = w.re · x + w.im · (j · x), each of a weight's PARTS scales a strip of floats as they lie.

// The sums of 4 rows and their operands must fit in the registers.
#define VECTORS (VECTOR == 16 ? 4 : 2)
#define STRIP (VECTORS * VECTOR / PARTS)

typedef struct {
  Vector of[VECTORS];
} Strip;

// Copies count samples, and if they are complex also j times those.
DEVICE void load_strip(Strip *strip, const In *x, int count) {
  if (count == STRIP) {
    UNROLL for (int v = 0; v < VECTORS; v++) strip->of[v] = ((const Vector *)x)[v];
  } else {
    for (int i = 0; i < STRIP; i++) ((In *)strip)[i] = i < count ? x[i] : typed(zero, In)();
  }
#if PARTS == 2
  const f32 *plain = (const f32 *)strip;
  f32 *turned = (f32 *)(strip + 1);
  EACH(i, STRIP) turned[2 * i] = -plain[2 * i + 1], turned[2 * i + 1] = plain[2 * i];
#endif
}

DEVICE void sum_strip(Strip *out, const Strip *strips, const f32 *weights) {
  Vector sums[4][VECTORS] = {0};
  for (int column = 0; column < COLUMNS; column++, weights += ROWS * PARTS) {
    UNROLL for (int part = 0; part < PARTS; part++) UNROLL for (int v = 0; v < VECTORS; v++) {
      Vector x = strips[column * PARTS + part].of[v];
      IN_REGISTER(x);
      UNROLL for (int i = 0; i < 4; i++) sums[i][v] += weights[i * PARTS + part] * x;
    }
  }
  UNROLL for (int i = 0; i < 4; i++) UNROLL for (int v = 0; v < VECTORS; v++) out[i].of[v] = sums[i][v];
}

DEVICE void store_strip(Row row, const Strip *y, i64 first) {
  if (row.lo <= first && first + STRIP <= row.hi) {
    UNROLL for (int v = 0; v < VECTORS; v++) ((Vector *)(AT(In, row.out) + first))[v] = y->of[v];
  } else {
    for (i64 n = MAX(first, row.lo); n < MIN(first + STRIP, row.hi); n++) AT(In, row.out)[n] = ((const In *)y)[n - first];
  }
}

STAGE {
  SHARED Strip strips[COLUMNS * PARTS], y[4];
  const Batch *b = (const Batch *)args;
  for (i64 first = b->lo + (i64)GROUP * SAMPLES, end = MIN(first + SAMPLES, b->hi); first < end; first += STRIP) {
    for (int column = 0; column < COLUMNS; column++) load_strip(strips + column * PARTS, AT(const In, b->in[column]) + first, (int)MIN(STRIP, end - first));
    for (int top = 0; top < ROWS; top += 4) {
      sum_strip(y, strips, (const f32 *)&b->weights[0][top]);
      for (int i = 0; i < 4; i++) store_strip(b->rows[top + i], y + i, first);
    }
  }
}

// kernel: weighted_sum
DEVICE Out weighted_sum(INPUTS, i64 n, GLOBAL const In *weights, int columns) {
  Out sum = typed(mul, In)(X0(n), weights[0]);
  for (int column = 1; column < columns; column++) sum = typed2(mac, In, In)(sum, X(column, n), weights[column]);
  return sum;
}
