// Transforms rows of SIZE elements, a power of two, POINTS at a time. A job may begin and end inside a row.

// Finishes the transforms of LAST points that the passes leave, for the 16 points of a piece.
DEVICE void last_pass(Point *x) {
  const f32 both = 0.70710678119f;
  if (LAST == 16) radix16(x);
  if ((LAST == 8) | (LAST == 2)) {
    UNROLL for (int i = 0; i < 8; i++) {
      Point *low = x + i / (LAST / 2) * LAST + i % (LAST / 2), *high = low + LAST / 2, a = *low;
      low->re += high->re, low->im += high->im;
      high->re = a.re - high->re, high->im = a.im - high->im;
    }
  }
  if (LAST == 8) {
    UNROLL for (int i = 4; i < 16; i += 8) multiply(x + i + 1, both, -both), multiply(x + i + 2, 0, -1), multiply(x + i + 3, -both, -both);
  }
  if ((LAST == 8) | (LAST == 4)) {
    UNROLL for (int i = 0; i < 4; i++) radix4(x + 4 * i, 1);
  }
}

// Where last_pass leaves frequency k of a transform.
#define LAST_BIN(k) (LAST == 16 ? BIN(k) : LAST == 8 ? (k) % 2 * 4 + (k) / 2 : (k))

// The inverse is the forward transform, with real and imaginary parts swapped before and after.
DEVICE Point point_of(cf32 z) {
  Point point = {FORWARD ? z.re : z.im, FORWARD ? z.im : z.re};
  return point;
}

// The first pass takes its points straight from the input.
DEVICE void first_pass(INPUTS, LOCAL Point *points, i64 start, int count) {
  const int stride = SIZE / 16;
  EACH(piece, PIECES) {
    int column = piece % stride, at = piece / stride * SIZE + column;
    Point x[16];
    UNROLL for (int k = 0; k < 16; k++) x[k] = point_of(at < count ? INPUT(start + at + k * stride) : zero_cf32());
    radix16(x);
    twiddle(x, AT(const cf32, PARAMS.twiddles) + column, stride, true);
    UNROLL for (int k = 0; k < 16; k++) points[PADDED(at + k * stride)] = x[BIN(k)];
  }
}

DEVICE void store(INPUTS, LOCAL const Point *points, i64 start, int from, int to) {
  UNROLL for (int k = 0; k < CEIL_DIV(POINTS, LANES); k++) {
    int i = lane + k * LANES;
    if (i < from || i >= to) continue;
    Point y = points[PADDED(i)];
    OUTPUT(start + i, FORWARD ? cf(y.re, y.im) : cf(y.im, y.re));
  }
}

STAGE {
  SHARED Point points[PADDED(POINTS)];
  OPEN_JOB;
  const i64 start = (i64)((u64)s->job.first / SIZE * SIZE) + (i64)GROUP * POINTS, end = s->job.first + s->job.count;
  if (start >= end) return;
  const int from = (int)MAX(s->job.first - start, 0), to = (int)MIN(end - start, POINTS);

  WITH_CHECKS(first_pass(s, checked, points, start, CEIL_DIV(to, SIZE) * SIZE));
  BARRIER;
  if (SIZE > 256) fft_pass(points, AT(const cf32, PARAMS.twiddles) + SIZE, LAST, true);

  Point x[PER_LANE][16];
  for (int mine = 0, piece = lane; mine < PER_LANE && piece < PIECES; mine++, piece += LANES) {
    UNROLL for (int k = 0; k < 16; k++) x[mine][k] = points[17 * piece + k];
    last_pass(x[mine]);
  }
  BARRIER;
  // Each pass has chosen a digit of the frequency, the lowest first.
  for (int mine = 0, piece = lane; mine < PER_LANE && piece < PIECES; mine++, piece += LANES) {
    UNROLL for (int k = 0; k < 16; k++) {
      int at = 16 * piece + k, digits = at % SIZE / LAST;
      int frequency = (SIZE > 256 ? digits / 16 + digits % 16 * 16 : digits) + k % LAST * (SIZE / LAST);
      points[PADDED(at / SIZE * SIZE + frequency)] = x[mine][k / LAST * LAST + LAST_BIN(k % LAST)];
    }
  }
  BARRIER;
  WITH_CHECKS(store(s, checked, points, start, from, to));
}
