// A lane keeps ROWS × COLUMNS sums of one strand in registers. While it works on AHEAD steps in shared memory, the next are
// on their way from global memory.

#define DOWN (SIDE / ROWS)
#define ACROSS (SIDE / COLUMNS)
#define PIECES (DOWN * ACROSS * STRANDS)
#define SAMPLES (SIDE * STRANDS)
// In a single square, the rows and the columns are the same inputs.
#define EDGES (SQUARES > 1 ? 2 : 1)
// Four neighbouring lanes have a square of tiles, so that each read of shared memory serves two of them.
#define QUAD (DOWN % 2 || ACROSS % 2 ? 1 : 2)
#define STRAND_OF(piece) ((piece) / (QUAD * QUAD) % STRANDS)
#define QUAD_OF(piece) ((piece) / (QUAD * QUAD * STRANDS))
#define ROW_OF(piece) (QUAD_OF(piece) / (ACROSS / QUAD) * QUAD + (piece) / QUAD % QUAD)
#define COLUMN_OF(piece) (QUAD_OF(piece) % (ACROSS / QUAD) * QUAD + (piece) % QUAD)

// Two inputs lie side by side, for one wide read. A tile has every DOWN-th two as rows, and every ACROSS-th as columns.
typedef struct ALIGNED(16) {
  cf32 of[2];
} Two;

DEVICE void add_products(f32 *sums, LOCAL const Two *rows, LOCAL const Two *columns) {
  Two x[COLUMNS / 2];
  UNROLL for (int j = 0; j < COLUMNS / 2; j++) x[j] = columns[j * ACROSS * PITCH];
  UNROLL for (int i = 0; i < ROWS; i += 2) {
    const Two turned = rows[i / 2 * DOWN * PITCH];
    UNROLL for (int k = 0; k < 2; k++) {
      f32 *sum = sums + (i + k) * COLUMNS;
      UNROLL for (int j = 0; j < COLUMNS; j++) sum[j] += turned.of[k].re * x[j / 2].of[j % 2].re;
      UNROLL for (int j = 0; j < COLUMNS; j++) sum[j] += turned.of[k].im * x[j / 2].of[j % 2].im;
    }
  }
}

DEVICE void store_tile(GLOBAL f32 *g, const f32 *sums, int top, int left) {
  UNROLL for (int i = 0; i < ROWS; i++) {
    UNROLL for (int j = 0; j < COLUMNS; j++) {
      const int a = top + i / 2 * 2 * DOWN + i % 2, b = left + j / 2 * 2 * ACROSS + j % 2;
      if (ANTENNAS % SIDE == 0 || (a < ANTENNAS && b < ANTENNAS)) g[(i64)(a * ANTENNAS + b) * BINS] = sums[i * COLUMNS + j];
    }
  }
}

STAGE_FOR(2) {
  SHARED Two rows[AHEAD][SIDE / 2 * PITCH];
  SHARED Two columns[AHEAD][SIDE / 2 * PITCH];
  OPEN_PARTS;
  GLOBAL const cf32 *next[CEIL_DIV(SAMPLES, LANES)][EDGES];
  int steps[CEIL_DIV(SAMPLES, LANES)];
  UNROLL OWN(k, sample, SAMPLES) {
    const Strand strand = strand_of(FIRST_STRAND + sample % STRANDS, end_part);
    steps[k] = (int)CEIL_DIV(strand.end - strand.at, PART_STRANDS);
    UNROLL for (int edge = 0; edge < EDGES; edge++) {
      next[k][edge] = AT(const cf32, rings[MIN((edge ? LEFT : TOP) + sample / STRANDS, ANTENNAS - 1)]) + strand.at;
    }
  }

  f32 sums[CEIL_DIV(PIECES, LANES)][ROWS * COLUMNS] = {{0}};
  for (int step = 0; step < STEPS + AHEAD; step += AHEAD) {
    cf32 x[CEIL_DIV(SAMPLES, LANES)][EDGES][AHEAD];
    UNROLL OWN(k, sample, SAMPLES) UNROLL for (int edge = 0; edge < EDGES; edge++) {
      UNROLL for (int t = 0; t < AHEAD; t++) x[k][edge][t] = t < steps[k] - step ? next[k][edge][t * PART_STRANDS] : zero_cf32();
      next[k][edge] += AHEAD * PART_STRANDS;
    }
    if (step > 0) OWN(k, piece, PIECES) {
      const int row = ROW_OF(piece) * PITCH + STRAND_OF(piece), column = COLUMN_OF(piece) * PITCH + STRAND_OF(piece);
#ifndef ON_CPU
      UNROLL
#endif
      for (int t = 0; t < AHEAD; t++) add_products(sums[k], rows[t] + row, columns[t] + column);
    }
    BARRIER;
    UNROLL OWN(k, sample, SAMPLES) UNROLL for (int t = 0; t < AHEAD; t++) {
      const int input = sample / STRANDS, at = input / 2 * PITCH + sample % STRANDS;
      rows[t][at].of[input % 2] = cf(x[k][0][t].re + x[k][0][t].im, x[k][0][t].im - x[k][0][t].re);
      columns[t][at].of[input % 2] = x[k][EDGES - 1][t];
    }
    BARRIER;
  }

  OWN(k, piece, PIECES) {
    const i64 to = strand_of(FIRST_STRAND + STRAND_OF(piece), end_part).to;
    if (to >= 0) store_tile(out + to, sums[k], TOP + 2 * ROW_OF(piece), LEFT + 2 * COLUMN_OF(piece));
  }
}
