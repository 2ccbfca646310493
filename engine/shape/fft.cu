// kernel: fft_rows
// The passes that transform rows of SIZE elements, a power of two, POINTS at a time.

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

// The row of the group's points that a piece of the first pass belongs to.
#define ROW_OF(piece) ((piece) / (SIZE / 16))

// The first pass takes a piece's points straight from a row of the input. One that is not wanted is zeros.
DEVICE void first_pass(INPUTS, GLOBAL const cf32 *twiddles, LOCAL Point *points, u32 piece, u64 row, bool wanted) {
  const u32 stride = SIZE / 16, column = piece % stride, at = ROW_OF(piece) * SIZE + column;
  Point x[16];
  UNROLL for (int k = 0; k < 16; k++) x[k] = point_of(wanted ? INPUT((i64)(row * SIZE + column + k * stride)) : zero_cf32());
  radix16(x);
  twiddle(x, twiddles + column, stride, true);
  UNROLL for (int k = 0; k < 16; k++) points[PADDED(at) + PADDED(k * stride)] = x[BIN(k)];
}

// Goes through a lane's own pieces, which it numbers from 0.
#define OWN_PIECES(mine, piece) for (int mine = 0, piece = lane; mine < PER_LANE && (PIECES % LANES == 0 || piece < PIECES); mine++, piece += LANES)

// Finishes the transforms into registers, which frees the points.
DEVICE void later_passes(GLOBAL const cf32 *twiddles, LOCAL Point *points, Point x[PER_LANE][16]) {
  BARRIER;
  if (SIZE > 256) fft_pass(points, twiddles + SIZE, LAST, true);
  OWN_PIECES(mine, piece) {
    UNROLL for (int k = 0; k < 16; k++) x[mine][k] = points[17 * piece + k];
  }
  BARRIER;
  OWN_PIECES(mine, piece) last_pass(x[mine]);
}

// A piece has its result k in register RESULT(k). It belongs at place_of among the points, with each row's frequencies in order.
#define RESULT(k) ((k) / LAST * LAST + LAST_BIN((k) % LAST))
DEVICE int place_of(int piece, int k) {
  // Each pass has chosen a digit of the frequency, the lowest first.
  const u32 at = 16 * piece + k, digits = at % SIZE / LAST;
  const u32 frequency = (SIZE > 256 ? digits / 16 + digits % 16 * 16 : digits) + k % LAST * (SIZE / LAST);
  return PADDED(at / SIZE * SIZE + frequency);
}

// kernel: fft
// Stores the transforms. A job may begin and end inside a row.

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
  GLOBAL const cf32 *twiddles = AT(const cf32, PARAMS.twiddles);

  WITH_CHECKS(EACH(piece, PIECES) first_pass(s, checked, twiddles, points, piece, (u64)start / SIZE + ROW_OF(piece), ROW_OF(piece) * SIZE < to));
  Point x[PER_LANE][16];
  later_passes(twiddles, points, x);
  OWN_PIECES(mine, piece) {
    UNROLL for (int k = 0; k < 16; k++) points[place_of(piece, k)] = x[mine][RESULT(k)];
  }
  BARRIER;
  WITH_CHECKS(store(s, checked, points, start, from, to));
}
