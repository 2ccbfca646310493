// OPEN_PARTS of correlation.cu, for a launch that belongs to no stage.
#define OPEN_PARTS                                            \
  OPEN_HEAP;                                                  \
  GLOBAL const u64 *const words = (GLOBAL const u64 *)args; \
  const i64 first_part = words[0], end_part = words[1];       \
  GLOBAL f32 *const out = AT(f32, words[2]);                  \
  GLOBAL const u64 *const rings = words + 3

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
