// The FIR filter for one lane with vector instructions. Real and imaginary parts lie in separate planes, so every
// mix of types is one to four real correlations. Each output of a period, and those whole periods after it, are a
// filter that decimates by STRIDE. The taps are taken CHUNK at a time, which allows any length.

#if defined(__AVX512F__)
#define VECTOR 16
#elif defined(__AVX__)
#define VECTOR 8
#else
#define VECTOR 4
#endif
typedef f32 Vector __attribute__((vector_size(4 * VECTOR), aligned(4)));

#define CHUNK 4096
#define AT_ONCE 8
#define PLANE (TILE_STRIDE + CHUNK)
#define PERIODS CEIL_DIV(TILE, PERIOD)
#define SUMS (MIN(TILE, PERIOD) * PERIODS)

// Adds sign · Σ taps[k] · x[i + k] to sums[i] for AT_ONCE vectors of outputs.
DEVICE void across_outputs(f32 *sums, const f32 *x, const f32 *taps, int length, f32 sign) {
  Vector total[AT_ONCE] = {0};
  for (int k = 0; k < length; k++) {
    UNROLL for (int j = 0; j < AT_ONCE; j++) total[j] += taps[k] * *(const Vector *)(x + k + j * VECTOR);
  }
  UNROLL for (int j = 0; j < AT_ONCE; j++) *(Vector *)(sums + j * VECTOR) += sign * total[j];
}

// Adds sign · Σ taps[k] · x[i · STRIDE + k] to sums[i] for up to AT_ONCE outputs.
DEVICE void along_taps(f32 *sums, const f32 *x, const f32 *taps, int length, f32 sign, const int outputs) {
  Vector total[AT_ONCE] = {0};
  int whole = length - length % VECTOR;
  for (int k = 0; k < whole; k += VECTOR) {
    UNROLL for (int j = 0; j < outputs; j++)
      total[j] += *(const Vector *)(taps + k) * *(const Vector *)(x + (i64)j * STRIDE + k);
  }
  UNROLL for (int j = 0; j < outputs; j++) {
    f32 sum = 0;
    for (int k = 0; k < VECTOR; k++) sum += total[j][k];
    for (int k = whole; k < length; k++) sum += taps[k] * x[(i64)j * STRIDE + k];
    sums[j] += sign * sum;
  }
}

static __attribute__((noinline)) void correlate(f32 *sums, int count, const f32 *x, const f32 *taps, int length,
                                                f32 sign) {
  int i = 0;
  for (; STRIDE == 1 && i + AT_ONCE * VECTOR <= count; i += AT_ONCE * VECTOR)
    across_outputs(sums + i, x + i, taps, length, sign);
  for (; i + AT_ONCE <= count; i += AT_ONCE) along_taps(sums + i, x + i * STRIDE, taps, length, sign, AT_ONCE);
  for (; i < count; i++) along_taps(sums + i, x + i * STRIDE, taps, length, sign, 1);
}

DEVICE void load_planes(const Stage *s, Params p, f32 (*planes)[PLANE], i64 start, int count, bool checked) {
  int unknown = (int)MIN(MAX(p.horizon - start, 0), count);
  EACH(i, unknown) planes[0][i] = planes[SAMPLE_PARTS - 1][i] = 0;
  EACH(i, count - unknown) {
    Sample x = sample(s, p, start + unknown + i, checked);
#if SAMPLE_PARTS == 1
    planes[0][unknown + i] = x;
#else
    planes[0][unknown + i] = x.re;
    planes[1][unknown + i] = x.im;
#endif
  }
}

#define SUM(part, i) sums[part][(u32)(i) % PERIOD * PERIODS + (u32)(i) / PERIOD]
#if SUM_PARTS == 1
#define RESULT(i) typed2(cast, Out, Sum)(SUM(0, i))
#else
#define RESULT(i) cf(SUM(0, i), SUM(1, i))
#endif

STAGE {
  SHARED f32 planes[SAMPLE_PARTS][PLANE], sums[SUM_PARTS][SUMS];
  OPEN_TILE(first, count);
  Params p = PARAMS;
  i64 oldest = oldest_input(p, first);
  int spread = (int)(oldest_input(p, first + count - 1) - oldest);
  EACH(i, PERIOD == 1 ? count : SUMS) sums[0][i] = sums[SUM_PARTS - 1][i] = 0;
  for (i64 k = 0; k < p.length; k += CHUNK) {
    int length = (int)MIN(CHUNK, p.length - k);
    WITH_CHECKS(load_planes(s, p, planes, oldest + k, spread + length, checked));
    for (int i = 0; i < MIN(PERIOD, count); i++) {
      const f32 *taps = AT(const f32, p.taps) + phase_of(p, first + i) * (TAP_PARTS * p.length) + k;
      for (int x = 0; x < SAMPLE_PARTS; x++)
        for (int h = 0; h < TAP_PARTS; h++)
          correlate(&SUM(x ^ h, i), CEIL_DIV(count - i, PERIOD), planes[x] + (oldest_input(p, first + i) - oldest),
                    taps + h * p.length, length, x & h ? -1 : 1);
    }
  }
  WITH_CHECKS(EACH(i, count) OUTPUT(first + i, RESULT(i)));
}
