// Elementary functions, good to a few units in the last place. The C library's would keep loops from vectorising, so
// most are polynomials (least-squares fits at Chebyshev nodes) without branches.

#define PI 3.14159265358979f
#define SMALLEST_NORMAL 1.17549435e-38f
#define LARGEST_FLOAT 3.40282347e38f

// A fraction of a turn, in 64-bit fixed point.
typedef u64 Angle;
#define QUARTER_TURN ((Angle)1 << 62)

// The angle in turns, from -0.5 to 0.5.
DEVICE f32 turns(Angle angle) { return (f32)(i32)(angle >> 32) * 0x1p-32f; }

// cos + j sin of so many whole quarter turns and x more, where x is within ±0.5.
DEVICE cf32 cis_near_axis(u32 quadrant, f32 x) {
  f32 xx = x * x;
  f32 sine = x * (1.57079632f + xx * (-0.645963478f + xx * (0.0796802229f + xx * -0.0046021631f)));
  f32 cosine = 1 + xx * (-1.23370055f + xx * (0.25366941f + xx * (-0.020861529f + xx * 0.000906741646f)));
  f32 re = quadrant & 1 ? -sine : cosine, im = quadrant & 1 ? cosine : sine;
  return cf(quadrant & 2 ? -re : re, quadrant & 2 ? -im : im);
}

// cos(angle) + j sin(angle)
DEVICE cf32 cis(Angle angle) {
  u32 top = (u32)(angle >> 32);
  return cis_near_axis((top + 0x20000000u) >> 30, (f32)(i32)(top << 2) * 0x1p-32f);
}

// The same of a number of turns, below 2^29 in size.
DEVICE cf32 cis_turns(f32 angle) {
  f32 quarters = rintf(4 * angle);
  return cis_near_axis((u32)(i32)quarters, 4 * angle - quarters);
}

// How far the top of the parabola through three values lies from the middle one, up to half a step.
DEVICE f32 parabolic_peak(f32 before, f32 middle, f32 after) {
  f32 bend = 2 * middle - before - after, offset = bend > 0 ? 0.5f * (after - before) / bend : 0;
  return offset > 0.5f ? 0.5f : offset < -0.5f ? -0.5f : offset == offset ? offset : 0;
}

// a / b to 2 units in the last place. CUDA's exact division has a branch, across which its compiler moves no load.
DEVICE f32 divide_nearly(f32 a, f32 b) {
#ifdef __CUDACC_RTC__
  asm("div.full.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
#else
  return a / b;
#endif
}

// The argument of a number that is not zero, in radians.
DEVICE f32 carg32(cf32 z) {
  f32 across = fabsf(z.re), up = fabsf(z.im);
  bool steep = up > across;
  f32 t = divide_nearly(steep ? across : up, steep ? up : across), tt = t * t;
  f32 high = 0.106367541f + tt * (-0.0749544544f + tt * (0.0425876075f + tt * (-0.0160050305f + tt * 0.0028340643f)));
  f32 angle = t * (0.999999984f + tt * (-0.333330668f + tt * (0.199924836f + tt * (-0.142025705f + tt * high))));
  angle = steep ? PI / 2 - angle : angle;
  angle = z.re < 0 ? PI - angle : angle;
  return z.im < 0 ? -angle : angle;
}

#ifdef ON_CPU

// The base-2 logarithm of a number that is at least SMALLEST_NORMAL, or NaN.
DEVICE f32 log2_normal(f32 x) {
  union { f32 value; u32 bits; } m = {x};
  i32 exponent = (i32)(m.bits - 0x3f3504f3u) >> 23;  // leaves m between √½ and √2
  m.bits -= (u32)exponent << 23;
  f32 t = (m.value - 1) / (m.value + 1), tt = t * t;
  f32 result = exponent + t * (2.88539008f + tt * (0.96179886f + tt * (0.576712923f + tt * 0.431776111f)));
  return x <= LARGEST_FLOAT ? result : x;
}

#else

DEVICE f32 log2_normal(f32 x) { return log2f(x); }
#endif

// The argument as stock's demodulators take it: 0 for either zero, and for NaN, which a loop after it would keep.
DEVICE f32 carg_or_zero(cf32 z) {
  f32 angle = carg32(z);
  bool known = ((z.re != 0) | (z.im != 0)) & (angle == angle);
  return known ? angle : 0;
}
