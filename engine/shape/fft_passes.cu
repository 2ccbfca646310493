// Transforms of up to 4096 points in shared memory, as passes of radix 16 in registers.
//
// The forward passes leave the frequencies with their digits reversed, and the backward ones start from that order, so
// neither sorts. Both use the forward kernel: the inverse is that, with real and imaginary parts swapped before and
// after. Where VECTOR is above 1, each point holds that many independent signals.

#define POINTS 4096
#define PIECES (POINTS / 16)
#define PER_LANE CEIL_DIV(PIECES, LANES)
// One point in 17 is left out, which spreads every pass over the banks of shared memory.
#define PADDED(i) ((i) + (i) / 16)

#if VECTOR == 1
typedef f32 Real;
#define SIGNAL(real, index) (real)
#else
typedef f32 Real __attribute__((vector_size(4 * VECTOR)));
#define SIGNAL(real, index) (real)[index]
#endif

typedef struct ALIGNED(8 * VECTOR) {
  Real re, im;
} Point;

DEVICE void multiply(Point *x, f32 re, f32 im) {
  Real product = x->re * re - x->im * im;
  x->im = x->re * im + x->im * re;
  x->re = product;
}

DEVICE void radix4(Point *x, const int gap) {
  Point a = x[0], b = x[gap], c = x[2 * gap], d = x[3 * gap];
  Point even = {a.re + c.re, a.im + c.im}, odd = {b.re + d.re, b.im + d.im};
  Point across = {a.re - c.re, a.im - c.im}, up = {b.im - d.im, d.re - b.re};
  x[0].re = even.re + odd.re, x[0].im = even.im + odd.im;
  x[gap].re = across.re + up.re, x[gap].im = across.im + up.im;
  x[2 * gap].re = even.re - odd.re, x[2 * gap].im = even.im - odd.im;
  x[3 * gap].re = across.re - up.re, x[3 * gap].im = across.im - up.im;
}

// Leaves frequency k at BIN(k).
#define BIN(k) ((k) % 4 * 4 + (k) / 4)
DEVICE void radix16(Point *x) {
  const f32 most = 0.92387953251f, least = 0.38268343237f, both = 0.70710678119f;
  UNROLL for (int i = 0; i < 4; i++) radix4(x + i, 4);
  multiply(x + 5, most, -least), multiply(x + 6, both, -both), multiply(x + 7, least, -most);
  multiply(x + 9, both, -both), multiply(x + 10, 0, -1), multiply(x + 11, -both, -both);
  multiply(x + 13, least, -most), multiply(x + 14, -both, -both), multiply(x + 15, -most, least);
  UNROLL for (int i = 0; i < 4; i++) radix4(x + 4 * i, 1);
}

// Multiplies each of a piece's points by its twiddle. With `bins`, they lie as radix16 leaves them.
DEVICE void twiddle(Point *x, GLOBAL const cf32 *twiddles, const int stride, const bool bins) {
  UNROLL for (int k = 1; k < 16; k++) {
    cf32 by = twiddles[k * stride];
    multiply(x + (bins ? BIN(k) : k), by.re, by.im);
  }
}

// One radix-16 pass, in which each piece takes 16 points that lie `stride` apart. For stride 1, call radix16 itself.
DEVICE void fft_pass(LOCAL Point *points, GLOBAL const cf32 *twiddles, const int stride, const bool forward) {
  for (int piece = lane; piece < PIECES; piece += LANES) {
    int column = piece % stride;
    LOCAL Point *mine = points + PADDED(piece / stride * 16 * stride + column);
    Point x[16];
    UNROLL for (int k = 0; k < 16; k++) x[k] = mine[PADDED(k * stride)];
    if (forward) radix16(x);
    twiddle(x, twiddles + column, stride, forward);
    if (!forward) radix16(x);
    UNROLL for (int k = 0; k < 16; k++) mine[PADDED(k * stride)] = x[BIN(k)];
  }
  BARRIER;
}
