// The FIR filter for one lane with vector instructions. Real and imaginary parts lie in separate planes, so every
// mix of types is one to four real correlations. Each output of a period, and those whole periods after it, are a
// filter that decimates by STRIDE. The taps are taken CHUNK at a time, which allows any length.

#define CHUNK 4096
#define PLANE (TILE_STRIDE + CHUNK + VECTOR)
#define PERIODS CEIL_DIV(TILE, PERIOD)
#define SUMS (MIN(TILE, PERIOD) * PERIODS)

// A plane of samples, and for each part of the taps its plane, the sums that their products go to, and their sign.
typedef struct {
  const f32 *x, *taps[TAP_PARTS];
  f32 *sums[TAP_PARTS], signs[TAP_PARTS];
  int length;
} Correlation;

// Adds sign · Σ taps[k] · x[i + k] to sums[i], for ACROSS vectors of outputs from i on.
#define ACROSS (8 / TAP_PARTS)
DEVICE void across_outputs(const Correlation *c, int i) {
  Vector total[TAP_PARTS][ACROSS] = {0};
  for (int k = 0; k < c->length; k++) {
    UNROLL for (int j = 0; j < ACROSS; j++) {
      Vector x = *(const Vector *)(c->x + i + k + j * VECTOR);
      if (TAP_PARTS > 1) IN_REGISTER(x);
      UNROLL for (int h = 0; h < TAP_PARTS; h++) total[h][j] += c->taps[h][k] * x;
    }
  }
  UNROLL for (int h = 0; h < TAP_PARTS; h++) {
    UNROLL for (int j = 0; j < ACROSS; j++) *(Vector *)(c->sums[h] + i + j * VECTOR) += c->signs[h] * total[h][j];
  }
}

// Adds sign · Σ taps[k] · x[i · STRIDE + k] to sums[i], for up to ALONG outputs from i on.
#define ALONG (VECTOR / TAP_PARTS)
DEVICE void along_taps(const Correlation *c, int i, const int outputs) {
  const f32 *x = c->x + (i64)i * STRIDE;
  const int whole = c->length - c->length % VECTOR;
  // The last vector reaches beyond the taps. Both factors are cleared there, since either may be NaN.
  Vector total[VECTOR] = {0};
  const Integers within = leading(c->length - whole);
#define LAST(plane) ((Vector)(*(const Integers *)(plane + whole) & within))
  UNROLL for (int j = 0; j < outputs; j++) {
    UNROLL for (int h = 0; h < TAP_PARTS; h++) total[h * ALONG + j] = LAST(c->taps[h]) * LAST(x + (i64)j * STRIDE);
  }
  for (int k = 0; k < whole; k += VECTOR) {
    UNROLL for (int j = 0; j < outputs; j++) {
      Vector samples = *(const Vector *)(x + (i64)j * STRIDE + k);
      if (TAP_PARTS > 1) IN_REGISTER(samples);
      UNROLL for (int h = 0; h < TAP_PARTS; h++) total[h * ALONG + j] += *(const Vector *)(c->taps[h] + k) * samples;
    }
  }
  sum_rows(total);
  const Vector sums = total[0];
  UNROLL for (int h = 0; h < TAP_PARTS; h++) {
    _Pragma("GCC unroll 1") EACH(j, outputs) c->sums[h][i + j] += c->signs[h] * ((const f32 *)&sums)[h * ALONG + j];
  }
}

static __attribute__((noinline)) void correlate(const Correlation c, int count) {
  int i = 0;
  for (; STRIDE == 1 && i + ACROSS * VECTOR <= count; i += ACROSS * VECTOR) across_outputs(&c, i);
  for (; i + ALONG <= count; i += ALONG) along_taps(&c, i, ALONG);
  for (; i < count; i++) along_taps(&c, i, 1);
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
      for (int x = 0; x < SAMPLE_PARTS; x++) {
        Correlation c = {.x = planes[x] + (oldest_input(p, first + i) - oldest), .length = length};
        for (int h = 0; h < TAP_PARTS; h++) c.taps[h] = taps + h * p.length, c.sums[h] = &SUM(x ^ h, i), c.signs[h] = x & h ? -1 : 1;
        correlate(c, CEIL_DIV(count - i, PERIOD));
      }
    }
  }
  WITH_CHECKS(EACH(i, count) OUTPUT(first + i, RESULT(i)));
}
