// A lane keeps ROWS × COLUMNS sums of one strand in registers. While it works on AHEAD steps in shared memory, the next are
// on their way from global memory.

#define DOWN (SIDE / ROWS)
#define ACROSS (SIDE / COLUMNS)
#define PIECES (DOWN * ACROSS * STRANDS)
// In a single square, the rows and the columns are the same inputs.
#define EDGES (SQUARES > 1 ? 2 : 1)
// Four neighbouring lanes have a square of tiles, so that each read of shared memory serves two of them.
#define QUAD (DOWN % 2 || ACROSS % 2 ? 1 : 2)
#define STRAND_OF(piece) ((piece) / (QUAD * QUAD) % STRANDS)
#define QUAD_OF(piece) ((piece) / (QUAD * QUAD * STRANDS))
#define ROW_OF(piece) (QUAD_OF(piece) / (ACROSS / QUAD) * QUAD + (piece) / QUAD % QUAD)
#define COLUMN_OF(piece) (QUAD_OF(piece) % (ACROSS / QUAD) * QUAD + (piece) % QUAD)

// One wide read gives the real parts of WIDTH neighbouring inputs, or else their imaginary parts. With the two parts side by
// side, most multiply-adds would wait for two operands from one bank of registers.
typedef struct ALIGNED(4 * WIDTH) {
  f32 of[WIDTH];
} Run;

// A tile has every DOWN-th run as rows, and every ACROSS-th as columns. In a plane, four strands of one run are followed by those
// of the next. The next four strands begin in the other half of the banks.
#define RUNS (SIDE / WIDTH)
#define PLACE(run, strand) (((strand) / 4 * (RUNS | 1) + (run)) * 4 + (strand) % 4)
#define PLANE PLACE(0, CEIL_DIV(STRANDS, 4) * 4)

// A load brings one run of one strand, at every TURNS-th step.
#define LOADS (TURNS * RUNS * STRANDS)
#define RUN_OF(load) ((load) / STRANDS % RUNS)
#define TURN_OF(load) ((load) / (STRANDS * RUNS))

DEVICE void add_products(f32 *sums, LOCAL const Run *rows, LOCAL const Run *columns) {
  Run a[ROWS / WIDTH], b[COLUMNS / WIDTH];
  UNROLL for (int j = 0; j < COLUMNS / WIDTH; j++) b[j] = columns[PLACE(j * ACROSS, 0)];
  UNROLL for (int i = 0; i < ROWS / WIDTH; i++) a[i] = rows[PLACE(i * DOWN, 0)];
  // To and fro, so that each product has a factor of the last.
  UNROLL for (int i = 0; i < ROWS; i++) UNROLL for (int n = 0; n < COLUMNS; n++) {
    const int j = i % 2 ? COLUMNS - 1 - n : n;
    sums[i * COLUMNS + j] += a[i / WIDTH].of[i % WIDTH] * b[j / WIDTH].of[j % WIDTH];
  }
}

DEVICE void store_tile(GLOBAL f32 *g, const f32 *sums, int top, int left) {
  UNROLL for (int i = 0; i < ROWS; i++) {
    UNROLL for (int j = 0; j < COLUMNS; j++) {
      const int a = top + i / WIDTH * WIDTH * DOWN + i % WIDTH, b = left + j / WIDTH * WIDTH * ACROSS + j % WIDTH;
      if (ANTENNAS % SIDE == 0 || (a < ANTENNAS && b < ANTENNAS)) g[(i64)(a * ANTENNAS + b) * BINS] = sums[i * COLUMNS + j];
    }
  }
}

STAGE_FOR(RESIDENT) {
  SHARED Run rows[2 * AHEAD][PLANE];
  SHARED Run columns[2 * AHEAD][PLANE];
  OPEN_PARTS;
  GLOBAL const cf32 *next[CEIL_DIV(LOADS, LANES)][EDGES][WIDTH];
  int steps[CEIL_DIV(LOADS, LANES)];
  UNROLL OWN(k, load, LOADS) {
    const Strand strand = strand_of(FIRST_STRAND + load % STRANDS, end_part);
    steps[k] = (int)CEIL_DIV(strand.end - strand.at, PART_STRANDS) - (int)TURN_OF(load);
    UNROLL for (int edge = 0; edge < EDGES; edge++) UNROLL for (int w = 0; w < WIDTH; w++) {
      const int input = MIN((edge ? LEFT : TOP) + RUN_OF(load) * WIDTH + w, ANTENNAS - 1);
      next[k][edge][w] = AT(const cf32, rings[input]) + strand.at + TURN_OF(load) * PART_STRANDS;
    }
  }

  f32 sums[CEIL_DIV(PIECES, LANES)][ROWS * COLUMNS] = {{0}};
  for (int step = 0; step < STEPS + AHEAD; step += AHEAD) {
    cf32 x[CEIL_DIV(LOADS, LANES)][AHEAD / TURNS][EDGES][WIDTH];
    UNROLL OWN(k, load, LOADS) UNROLL for (int edge = 0; edge < EDGES; edge++) UNROLL for (int w = 0; w < WIDTH; w++) {
      UNROLL for (int t = 0; t < AHEAD; t += TURNS) {
        x[k][t / TURNS][edge][w] = t < steps[k] - step ? next[k][edge][w][t * PART_STRANDS] : zero_cf32();
      }
      next[k][edge][w] += AHEAD * PART_STRANDS;
    }
    if (step > 0) OWN(k, piece, PIECES) {
      const int row = PLACE(ROW_OF(piece), STRAND_OF(piece)), column = PLACE(COLUMN_OF(piece), STRAND_OF(piece));
#ifndef ON_CPU
      UNROLL
#endif
      for (int plane = 0; plane < 2 * AHEAD; plane++) add_products(sums[k], rows[plane] + row, columns[plane] + column);
    }
    BARRIER;
    UNROLL OWN(k, load, LOADS) UNROLL for (int t = 0; t < AHEAD; t += TURNS) {
      const int plane = 2 * (t + TURN_OF(load)), at = PLACE(RUN_OF(load), load % STRANDS);
      Run sum, difference, re, im;
      UNROLL for (int w = 0; w < WIDTH; w++) {
        const cf32 a = x[k][t / TURNS][0][w], b = x[k][t / TURNS][EDGES - 1][w];
        sum.of[w] = a.re + a.im, difference.of[w] = a.im - a.re, re.of[w] = b.re, im.of[w] = b.im;
      }
      rows[plane][at] = sum, rows[plane + 1][at] = difference, columns[plane][at] = re, columns[plane + 1][at] = im;
    }
    BARRIER;
  }

  OWN(k, piece, PIECES) {
    const i64 to = strand_of(FIRST_STRAND + STRAND_OF(piece), end_part).to;
    if (to >= 0) store_tile(out + to, sums[k], TOP + WIDTH * ROW_OF(piece), LEFT + WIDTH * COLUMN_OF(piece));
  }
}
