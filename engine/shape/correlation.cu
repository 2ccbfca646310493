// Common to the kernels that sum the products of all pairs of ANTENNAS streams, whose items have BINS elements.
//
// A Hermitian matrix fits in a real one: G[a][b] is the real plus the imaginary part of Σ x_a · conj(x_b), and G[b][a] is
// then their difference. So the sums are a real matrix product, with two multiplications a term and no triangle to cut out:
//
//   G[a][b] = Σ (re_a + im_a) · re_b + (im_a − re_a) · im_b
//
// Each LENGTH items are cut into PARTS, and the items of a part are dealt out to SLICES. A strand is one bin of one slice, and
// has STEPS terms at most. A group sums a square of SIDE rows and columns of G, for STRANDS neighbouring strands.

#define PART_STRANDS ((i64)SLICES * BINS)
#define SQUARES CEIL_DIV(ANTENNAS, SIDE)
#define TOP (GROUP / SQUARES % SQUARES * SIDE)
#define LEFT (GROUP % SQUARES * SIDE)
#define FIRST_STRAND (first_part * PART_STRANDS + (i64)(GROUP / (SQUARES * SQUARES)) * STRANDS)

// A strand reads every PART_STRANDS-th element from `at` up to `end`. Its G[0][0] is element `to` of the output.
typedef struct {
  i64 at, end, to;
} Strand;

DEVICE i64 first_element(u64 part) { return (i64)(part / PARTS * LENGTH + part % PARTS * LENGTH / PARTS) * BINS; }

// A strand beyond the job's last part is empty, and its `to` is negative.
DEVICE Strand strand_of(u64 number, i64 end_part) {
  const i64 part = number / PART_STRANDS, bin = number % BINS;
  const Strand none = {0, 0, -1};
  const Strand some = {first_element(part) + (i64)(number % PART_STRANDS), first_element(part + 1), ((i64)number - bin) * (ANTENNAS * ANTENNAS) + bin};
  return part < end_part ? some : none;
}

// kernel: correlation_tiled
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

STAGE_FOR(RESIDENT) {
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
      UNROLL for (int t = 0; t < AHEAD; t++) add_products(sums[k], rows[t] + row, columns[t] + column);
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

// kernel: correlation_planar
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

// kernel: parts_of_stage
// OPEN_PARTS declares the parts to be summed, their output, and the addresses of the inputs.
#define OPEN_PARTS                                                                           \
  OPEN_JOB;                                                                                  \
  const i64 first_part = s->job.first / TILE, end_part = first_part + s->job.count / TILE; \
  GLOBAL f32 *const out = AT(f32, s->job.out);                                               \
  GLOBAL const u64 *const rings = RINGS;                                                     \
  if (FIRST_STRAND >= end_part * PART_STRANDS) return

// kernel: parts_of_joint
#define OPEN_PARTS                                            \
  OPEN_HEAP;                                                  \
  GLOBAL const u64 *const words = (GLOBAL const u64 *)args; \
  const i64 first_part = words[0], end_part = words[1];       \
  GLOBAL f32 *const out = AT(f32, words[2]);                  \
  GLOBAL const u64 *const rings = words + 3

// kernel: baseline
// Returns Σ x_a · conj(x_b), from G[a][b] and G[b][a].
DEVICE cf32 baseline(f32 ab, f32 ba) { return cf(0.5f * ab + 0.5f * ba, 0.5f * ab - 0.5f * ba); }

// kernel: baselines_in_order
// `places` has those of G[a][b] and G[b][a], for each baseline.
DEVICE cf32 baselines_in_order(INPUTS, i64 n, GLOBAL const i32 *places, i64 antennas, i64 bins) {
  const u64 vector = (u64)n / bins, baselines = antennas * (antennas + 1) / 2;
  const i64 g = vector / baselines * antennas * antennas * bins + (u64)n % bins;
  places += 2 * (vector % baselines);
  return baseline(X0(g + places[0] * bins), X0(g + places[1] * bins));
}

// kernel: fold_matrices
// Sums each `rows` matrices into one.

typedef struct {
  u64 in, out;
  i64 rows, count;
} Fold;

STAGE {
  OPEN_HEAP;
  const Fold f = *(GLOBAL const Fold *)args;
  const i64 size = (i64)ANTENNAS * ANTENNAS * BINS, first = (i64)GROUP * TILE;
  GLOBAL const f32 *in = AT(const f32, f.in);
  GLOBAL f32 *out = AT(f32, f.out);
#ifdef ON_CPU
  for (i64 n = first, end = MIN(first + TILE, f.count), run; n < end; n += run) {
    const f32 *x = in + n / size * f.rows * size + n % size;
    run = MIN(end - n, size - n % size);
    EACH(i, run) out[n + i] = x[i];
    for (int row = 1; row < f.rows; row++) EACH(i, run) out[n + i] += x[row * size + i];
  }
#else
  EACH(i, MIN(TILE, f.count - first)) {
    const u64 n = first + i;
    GLOBAL const f32 *x = in + n / size * f.rows * size + n % size;
    f32 sum = x[0];
    for (int row = 1; row < (int)f.rows; row++) sum += x[row * size];
    out[n] = sum;
  }
#endif
}

// kernel: baselines_apart
// Gives each member `count` outputs. Its two elements of G lie at `ab` and `ba` in each matrix.

typedef struct {
  u64 in;
  i64 count;
} Dumps;

typedef struct {
  u64 out;
  i64 ab, ba;
} Member;

STAGE {
  OPEN_HEAP;
  const Dumps dumps = *(GLOBAL const Dumps *)args;
  const int tiles = (int)CEIL_DIV(dumps.count, TILE);
  const Member m = ((GLOBAL const Member *)(args + sizeof dumps))[GROUP / tiles];
  const i64 first = (i64)(GROUP % tiles) * TILE;
  EACH(i, MIN(TILE, dumps.count - first)) {
    const u64 n = first + i;
    GLOBAL const f32 *g = AT(const f32, dumps.in) + n / BINS * ((i64)ANTENNAS * ANTENNAS * BINS) + n % BINS;
    AT(cf32, m.out)[n] = baseline(g[m.ab], g[m.ba]);
  }
}
