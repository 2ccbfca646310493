// kernel: fft_planar_rows
// Transforms rows of SIZE elements, a power of two, on one lane with vector instructions.
//
// A row is a matrix of HEIGHT vectors. Its columns are transformed side by side. Each square of it is then twiddled and
// transposed, and transformed down its columns again, which leaves the frequencies in their order.

#define HEIGHT (SIZE / VECTOR)

// The padding keeps the two planes out of each other's sets in the cache.
typedef struct {
  Vector re[HEIGHT + 1], im[HEIGHT + 1];
} Planes;

DEVICE void put_product(Vector *re, Vector *im, Vector x, Vector y, cf32 by) { *re = x * by.re - y * by.im, *im = x * by.im + y * by.re; }

// Splits each transform of a length into four shorter ones, in place. Root k is exp(−2πjk / SIZE).
DEVICE void split_in_four(Vector *re, Vector *im, const int height, const int length, const cf32 *roots) {
  const int gap = length / 4;
  for (int top = 0; top < height; top += length) {
    for (int k = 0; k < gap; k++) {
      Vector *x = re + top + k, *y = im + top + k;
      const Vector even_re = x[0] + x[2 * gap], even_im = y[0] + y[2 * gap], odd_re = x[gap] + x[3 * gap], odd_im = y[gap] + y[3 * gap];
      const Vector across_re = x[0] - x[2 * gap], across_im = y[0] - y[2 * gap], up_re = y[gap] - y[3 * gap], up_im = x[3 * gap] - x[gap];
      const Vector bins_re[] = {even_re + odd_re, across_re + up_re, even_re - odd_re, across_re - up_re};
      const Vector bins_im[] = {even_im + odd_im, across_im + up_im, even_im - odd_im, across_im - up_im};
      UNROLL for (int c = 0; c < 4; c++) {
        if (c == 0 || gap == 1) x[c * gap] = bins_re[c], y[c * gap] = bins_im[c];
        else put_product(x + c * gap, y + c * gap, bins_re[c], bins_im[c], roots[c * k * (SIZE / length)]);
      }
    }
  }
}

// Transforms the columns of so many vectors, and leaves frequency k in vector bin(k, height).
DEVICE void transform_columns(Vector *re, Vector *im, const int height, const cf32 *roots) {
  UNROLL for (int level = 0; level < __builtin_ctz(height) / 2; level++) split_in_four(re, im, height, height >> 2 * level, roots);
  for (int k = 0; __builtin_ctz(height) % 2 && k < height; k += 2) {
    const Vector x = re[k + 1], y = im[k + 1];
    re[k + 1] = re[k] - x, im[k + 1] = im[k] - y;
    re[k] += x, im[k] += y;
  }
}

// Reverses the digits of k in base 4. The top one may be binary.
DEVICE u32 bin(u32 k, const int height) {
  u32 place = 0;
  UNROLL for (int level = 0; level < __builtin_ctz(height) / 2; level++, k /= 4) place += k % 4 * (height / 4 >> 2 * level);
  return place + k;
}

// Twiddle k has the real and then the imaginary parts of exp(−2πjkc / SIZE), for each column c below VECTOR_LIMIT.
static __attribute__((noinline)) void transform(Planes *restrict out, Planes *restrict in, const cf32 *roots, const f32 *twiddles) {
  transform_columns(in->re, in->im, HEIGHT, roots);
  for (int square = 0; square < HEIGHT / VECTOR; square++) {
    Vector re[VECTOR], im[VECTOR];
    UNROLL for (int k = 0; k < VECTOR; k++) {
      const u32 from = bin(square * VECTOR, HEIGHT) + bin(k, HEIGHT);
      const f32 *by = twiddles + (square * VECTOR + k) * 2 * VECTOR_LIMIT;
      const Vector x = in->re[from], y = in->im[from], by_re = *(const Vector *)by, by_im = *(const Vector *)(by + VECTOR_LIMIT);
      re[k] = x * by_re - y * by_im, im[k] = x * by_im + y * by_re;
    }
    transpose(re), transpose(im);
    transform_columns(re, im, VECTOR, roots);
    UNROLL for (int k = 0; k < VECTOR; k++) {
      const int to = k * (HEIGHT / VECTOR) + square;
      out->re[to] = re[bin(k, VECTOR)], out->im[to] = im[bin(k, VECTOR)];
    }
  }
}

// The inverse is the forward transform, with real and imaginary parts swapped before and after.
#define REAL(planes) ((f32 *)(FORWARD ? (planes).re : (planes).im))
#define IMAGINARY(planes) ((f32 *)(FORWARD ? (planes).im : (planes).re))

// Transforms the row that starts at an element of the input.
DEVICE void transform_row(Stage *s, Planes *out, Planes *in, i64 row) {
  IN_RUNS(i, row, SIZE, {
    const cf32 x = INPUT(row + i);
    REAL(*in)[i] = x.re;
    IMAGINARY(*in)[i] = x.im;
  });
  transform(out, in, AT(const cf32, PARAMS.roots), AT(const f32, PARAMS.twiddles));
}

// kernel: fft_planar
// Stores the transforms. A job may begin and end inside a row.

STAGE {
  SHARED Planes in, out;
  OPEN_JOB;
  const i64 start = (i64)((u64)s->job.first / SIZE * SIZE) + (i64)GROUP * TILE, end = s->job.first + s->job.count;
  for (i64 row = start; row < MIN(start + TILE, end); row += SIZE) {
    transform_row(s, &out, &in, row);
    const int from = (int)MAX(s->job.first - row, 0), count = (int)MIN(end - row, SIZE) - from;
    IN_RUNS(i, row + from, count, OUTPUT(row + from + i, cf(REAL(out)[from + i], IMAGINARY(out)[from + i])));
  }
}
