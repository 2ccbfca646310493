// Arithmetic under one set of names for every element type. OpenCL C has no overloading, so a kernel that serves
// several types writes typed(add, In)(a, b), or typed2(mac, In, Tap)(sum, x, h).

#define PASTE2(op, A) op##_##A
#define PASTE3(op, A, B) op##_##A##_##B
#define typed(op, A) PASTE2(op, A)
#define typed2(op, A, B) PASTE3(op, A, B)

// Sums and products are taken in Wide, so that integers wrap.
#define SCALAR(T, Wide)                                         \
  DEVICE T zero_##T(void) { return 0; }                         \
  DEVICE T add_##T(T a, T b) { return (T)((Wide)a + (Wide)b); } \
  DEVICE T sub_##T(T a, T b) { return (T)((Wide)a - (Wide)b); } \
  DEVICE T mul_##T(T a, T b) { return (T)((Wide)a * (Wide)b); } \
  DEVICE T cast_##T##_##T(T x) { return x; }

// cast_A_B makes an A from a B. mac_A_B adds the product of an A and a B to a sum.
#define FLOATING(T, C, size)                                                                          \
  SCALAR(T, T)                                                                                        \
  typedef struct ALIGNED(size) {                                                                      \
    T re, im;                                                                                         \
  } C;                                                                                                \
  DEVICE C make_##C(T re, T im) {                                                                     \
    C z = {re, im};                                                                                   \
    return z;                                                                                         \
  }                                                                                                   \
  DEVICE C zero_##C(void) { return make_##C(0, 0); }                                                  \
  DEVICE C add_##C(C a, C b) { return make_##C(a.re + b.re, a.im + b.im); }                           \
  DEVICE C sub_##C(C a, C b) { return make_##C(a.re - b.re, a.im - b.im); }                           \
  DEVICE C mul_##C(C a, C b) { return make_##C(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re); } \
  DEVICE C cast_##C##_##C(C z) { return make_##C(z.re, z.im); }                                       \
  DEVICE C cast_##C##_##T(T x) { return make_##C(x, 0); }                                             \
  DEVICE T mac_##T##_##T(T sum, T a, T b) { return sum + a * b; }                                     \
  DEVICE C mac_##C##_##T(C sum, C a, T b) { return make_##C(sum.re + a.re * b, sum.im + a.im * b); }  \
  DEVICE C mac_##T##_##C(C sum, T a, C b) { return mac_##C##_##T(sum, b, a); }                        \
  DEVICE C mac_##C##_##C(C sum, C a, C b) {                                                           \
    return make_##C(sum.re + a.re * b.re - a.im * b.im, sum.im + a.re * b.im + a.im * b.re);          \
  }

SCALAR(u8, u32)
SCALAR(i8, u32)
SCALAR(i16, u32)
SCALAR(i32, u32)
SCALAR(i64, u64)
SCALAR(u64, u64)
FLOATING(f32, cf32, 8)

#define cf make_cf32
#define cmul mul_cf32
DEVICE cf32 cconj(cf32 z) { return cf(z.re, -z.im); }
DEVICE cf32 cscale(cf32 z, f32 k) { return cf(z.re * k, z.im * k); }
DEVICE f32 cnorm(cf32 z) { return z.re * z.re + z.im * z.im; }

DEVICE f32 cast_f32_i16(i16 x) { return x; }
DEVICE cf32 cast_cf32_i16(i16 x) { return cf(x, 0); }
// Rounds half to even, and saturates. NaN gives 0.
DEVICE i16 cast_i16_f32(f32 x) { return x > 32767 ? 32767 : x < -32768 ? -32768 : x == x ? (i16)rintf(x) : 0; }

#ifdef HAS_F64
typedef double f64;
FLOATING(f64, cf64, 16)
DEVICE f64 cast_f64_f32(f32 x) { return x; }
DEVICE f32 cast_f32_f64(f64 x) { return (f32)x; }
DEVICE cf64 cast_cf64_cf32(cf32 z) { return make_cf64(z.re, z.im); }
DEVICE cf32 cast_cf32_cf64(cf64 z) { return cf((f32)z.re, (f32)z.im); }
#endif
