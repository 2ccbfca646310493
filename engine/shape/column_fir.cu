// A filter for each column, with a lane for each output.
DEVICE cf32 column_fir(INPUTS, i64 n, i64 depth, i64 horizon, GLOBAL const f32 *taps) {
  taps += (u64)n % WIDTH;
  const int count = taps[depth * ENTRIES] == 0 ? 0 : (int)MIN(depth, (n - horizon) / WIDTH + 1);
  cf32 sum = zero_cf32();
  for (int k = 0; k < count; k++) sum = mac_cf32_f32(sum, X0(n - k * WIDTH), taps[k * ENTRIES]);
  return sum;
}

// kernel: column_fir_runs
// The same on a CPU, whose vectors hold a run of neighbouring outputs.

#define VECTORS (2 * RUN / VECTOR)
// So many taps go over a whole tile before the next do, which keeps their rows and their samples in the nearest cache.
#define BLOCK 24

// Adds so many taps, from tap k on, to the run of sums that starts at output n.
DEVICE void add_taps(const Stage *s, Vector *run, i64 n, const f32 *taps, i64 k, int count) {
  const bool checked = false;
  Vector sums[VECTORS] = {0};
  for (n -= k * WIDTH, taps += k * ENTRIES; count > 0; count--, n -= WIDTH, taps += ENTRIES) {
    __asm__("" : "+r"(n));  // or the compiler reuses samples of narrow rows one by one, and loads no vectors
    UNROLL for (int v = 0; v < VECTORS; v++) {
      Vector x;
      UNROLL for (int i = 0; i < VECTOR / 2; i++) {
        const cf32 sample = INPUT(n + v * (VECTOR / 2) + i);
        x[2 * i] = sample.re, x[2 * i + 1] = sample.im;
      }
      sums[v] += x * ((const Vector *)taps)[v];
    }
  }
  UNROLL for (int v = 0; v < VECTORS; v++) run[v] = k ? run[v] + sums[v] : sums[v];
}

DEVICE cf32 sum_one(const Stage *s, i64 n, const f32 *taps) {
  const bool checked = true;
  cf32 sum = zero_cf32();
  for (i64 k = 0; k < PARAMS.depth && n >= PARAMS.horizon; k++, n -= WIDTH) sum = mac_cf32_f32(sum, INPUT(n), taps[k * ENTRIES]);
  return sum;
}

DEVICE const f32 *taps_at(const Stage *s, i64 n) { return AT(const f32, PARAMS.taps) + 2 * ((u64)n % WIDTH); }

STAGE {
  SHARED cf32 sums[TILE];
  OPEN_TILE(first, count);
  // Outputs are summed singly at the end, and where their taps reach beyond the stored input.
  const i64 depth = PARAMS.depth, safe = MAX(PARAMS.horizon, 0) + (depth - 1) * WIDTH;
  const int from = (int)MIN(MAX(safe - first, 0), count), to = count - (count - from) % RUN;
  for (int i = 0; i < from; i++) sums[i] = sum_one(s, first + i, taps_at(s, first + i));
  for (int i = to; i < count; i++) sums[i] = sum_one(s, first + i, taps_at(s, first + i));
  for (i64 k = 0; k < depth; k += BLOCK) {
    for (int i = from; i < to; i += RUN) add_taps(s, (Vector *)(sums + i), first + i, taps_at(s, first + i), k, (int)MIN(BLOCK, depth - k));
  }
  for (int i = 0; i < count; i += RUN) {
    const f32 *active = taps_at(s, first + i) + depth * ENTRIES;
    f32 *parts = (f32 *)(sums + i);
    for (int j = 0; j < 2 * RUN; j++) parts[j] = active[j] == 0 ? 0 : parts[j];
  }
  WITH_CHECKS(EACH(i, count) OUTPUT(first + i, sums[i]));
}
