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
