// A lane keeps the sums of LANE_ROWS rows and four samples in registers. While it works on DEPTH columns in shared memory, the
// next are on their way from global memory.

// A lane's samples are ACROSS apart, so that neighbouring lanes load and store neighbouring samples.
#define ACROSS (SAMPLES / 4)
#define PIECES (ROWS / LANE_ROWS * ACROSS)

// One wide read gives the real parts of a lane's samples, or else their imaginary parts. With the two parts side by side, most
// multiply-adds would wait for two operands from one bank of registers.
typedef struct ALIGNED(16) {
  f32 of[4];
} Four;

// The weights of a lane's rows, for wide reads.
typedef struct ALIGNED(16) {
  In of[LANE_ROWS];
} Weights;

#if PARTS == 2
#define PART(z, part) ((part) ? (z).im : (z).re)
// Adding zero changes no sum. It leaves the compiler free to keep the parts apart until they are stored.
#define JOINED(parts, j) cf((parts)[0].of[j] + 0.0f, (parts)[1].of[j] + 0.0f)
#else
#define PART(x, part) (x)
#define JOINED(parts, j) (parts)[0].of[j]
#endif

DEVICE void add_scaled(Four *sums, f32 weight, Four x) {
  UNROLL for (int j = 0; j < 4; j++) sums->of[j] += weight * x.of[j];
}

DEVICE void add_column(Four *sums, LOCAL const Four *samples, Weights weights) {
  Four x[PARTS];
  UNROLL for (int part = 0; part < PARTS; part++) x[part] = samples[part * ACROSS];
  UNROLL for (int i = 0; i < LANE_ROWS; i++, sums += PARTS) {
    UNROLL for (int part = 0; part < PARTS; part++) add_scaled(sums + part, PART(weights.of[i], 0), x[part]);
#if PARTS == 2
    add_scaled(sums, -weights.of[i].im, x[1]);
    add_scaled(sums + 1, weights.of[i].im, x[0]);
#endif
  }
}

STAGE_FOR(3) {
  SHARED Four samples[DEPTH][PARTS * ACROSS];
  SHARED Weights weights[DEPTH][ROWS / LANE_ROWS];
  OPEN_HEAP;
  GLOBAL const Batch *b = (GLOBAL const Batch *)args;
  const i64 first = b->lo + (i64)(GROUP / BANDS) * SAMPLES;
  const int count = (int)MIN(SAMPLES, b->hi - first), top = GROUP % BANDS * ROWS;

  Four sums[CEIL_DIV(PIECES, LANES)][LANE_ROWS * PARTS] = {{{{0}}}};
  _Pragma("unroll 1") for (int left = 0; left < COLUMNS + DEPTH; left += DEPTH) {
    In x[CEIL_DIV(DEPTH * ACROSS, LANES)][4], w[CEIL_DIV(DEPTH * ROWS, LANES)];
    // Loads beyond an edge repeat the last, and are never used.
    if (left < COLUMNS) {
      UNROLL OWN(k, i, DEPTH * ACROSS) {
        GLOBAL const In *column = AT(const In, b->in[MIN(left + i / ACROSS, COLUMNS - 1)]) + first;
        UNROLL for (int j = 0; j < 4; j++) x[k][j] = column[MIN(i % ACROSS + j * ACROSS, count - 1)];
      }
      UNROLL OWN(k, i, DEPTH * ROWS) w[k] = b->weights[MIN(left + i / ROWS, COLUMNS - 1)][top + i % ROWS];
    }
    if (left > 0) OWN(k, piece, PIECES) {
      const int columns = COLUMNS % DEPTH ? MIN(DEPTH, COLUMNS + DEPTH - left) : DEPTH;
      _Pragma("unroll 4") for (int column = 0; column < columns; column++) {
        add_column(sums[k], samples[column] + piece % ACROSS, weights[column][piece / ACROSS]);
      }
    }
    if (left >= COLUMNS) break;
    BARRIER;
    UNROLL OWN(k, i, DEPTH * ACROSS) UNROLL for (int part = 0; part < PARTS; part++) {
      const Four parts = {{PART(x[k][0], part), PART(x[k][1], part), PART(x[k][2], part), PART(x[k][3], part)}};
      samples[i / ACROSS][part * ACROSS + i % ACROSS] = parts;
    }
    UNROLL OWN(k, i, DEPTH * ROWS) weights[i / ROWS][i % ROWS / LANE_ROWS].of[i % LANE_ROWS] = w[k];
    BARRIER;
  }
  OWN(k, piece, PIECES) UNROLL for (int i = 0; i < LANE_ROWS; i++) {
    const Row row = b->rows[top + piece / ACROSS * LANE_ROWS + i];
    UNROLL for (int j = 0; j < 4; j++) {
      const i64 n = first + piece % ACROSS + j * ACROSS;
      if (row.lo <= n && n < row.hi) AT(In, row.out)[n] = JOINED(sums[k] + i * PARTS, j);
    }
  }
}
