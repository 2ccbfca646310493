// All that a user's kernel may call: the names that start with u_. The rest are what its complex operators become.

#if defined(ON_CPU)
#define MATHS(name) __builtin_##name##f
#elif defined(__CUDACC_RTC__)
#define MATHS(name) name##f
#else
#define MATHS(name) name
#endif

// These take any real types. They name each argument once, so that it has its effects once, and nested calls stay small.
#define DISTANCE(x, zero) ((x) < (zero) ? -(x) : (x))
#if defined(__CUDACC_RTC__)
template <class A, class B>
DEVICE auto u_min(A a, B b) { return MIN(a, b); }
template <class A, class B>
DEVICE auto u_max(A a, B b) { return MAX(a, b); }
template <class A>
DEVICE auto u_abs(A x) { return DISTANCE(x, 0); }
#else
#if defined(ON_CPU) || __clang_major__ >= 4
#define ONCE(macro, a, b) ({ __auto_type first = (a); __auto_type second = (b); macro(first, second); })
#else
#define ONCE(macro, a, b) macro(a, b)
#endif
#define u_min(a, b) ONCE(MIN, a, b)
#define u_max(a, b) ONCE(MAX, a, b)
#define u_abs(x) ONCE(DISTANCE, x, 0)
#endif

DEVICE cf32 times(f32 k, cf32 z) { return cscale(z, k); }
DEVICE cf32 over(cf32 z, f32 k) { return cf(z.re / k, z.im / k); }
DEVICE bool same(cf32 a, cf32 b) { return a.re == b.re && a.im == b.im; }

// The divisor is scaled first, or its square could overflow or vanish.
DEVICE cf32 quotient(cf32 a, cf32 b) {
  f32 size = MAX(fabsf(b.re), fabsf(b.im));
  cf32 unit = over(b, size);
  return over(cmul(a, cconj(unit)), cnorm(unit) * size);
}

DEVICE cf32 u_conj(cf32 z) { return cconj(z); }
DEVICE f32 u_norm(cf32 z) { return cnorm(z); }
DEVICE f32 u_arg(cf32 z) { return z.re == 0 && z.im == 0 ? 0 : carg32(z); }
DEVICE f32 u_cabs(cf32 z) { return MATHS(hypot)(z.re, z.im); }
DEVICE cf32 u_cis(f32 x) { return cf(MATHS(cos)(x), MATHS(sin)(x)); }
DEVICE cf32 u_cexp(cf32 z) { return cscale(u_cis(z.im), MATHS(exp)(z.re)); }
