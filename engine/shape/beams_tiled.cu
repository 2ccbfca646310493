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

STAGE_FOR(2) {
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
