// MATH names a function of the maths library for a Real. Only C11 lacks overloading.
#ifdef ON_HOST
#define BUILTIN_f32(name) __builtin_##name##f
#define BUILTIN_f64(name) __builtin_##name
#define MATH(name) typed(BUILTIN, Real)(name)
#else
#define MATH(name) name
#endif
#define Z typed(make, In)

#if !COMPLEX

DEVICE Out transcendental(In x) { return MATH(FUNCTION)(x); }

#else

// Beyond ±40 the real part makes no difference, and the squares would overflow.
DEVICE In complex_tanh(Real x, Real y) {
  x = x > 40 ? 40 : x < -40 ? -40 : x;
  Real rising = MATH(sinh)(x), across = MATH(cos)(y), divisor = rising * rising + across * across;
  return Z(rising * MATH(cosh)(x) / divisor, MATH(sin)(y) * across / divisor);
}

DEVICE Out transcendental(In z) {
  Real x = z.re, y = z.im;
#if defined(IS_cos)
  return Z(MATH(cos)(x) * MATH(cosh)(y), -MATH(sin)(x) * MATH(sinh)(y));
#elif defined(IS_sin)
  return Z(MATH(sin)(x) * MATH(cosh)(y), MATH(cos)(x) * MATH(sinh)(y));
#elif defined(IS_tan)
  In turned = complex_tanh(-y, x);
  return Z(turned.im, -turned.re);
#elif defined(IS_cosh)
  return Z(MATH(cosh)(x) * MATH(cos)(y), MATH(sinh)(x) * MATH(sin)(y));
#elif defined(IS_sinh)
  return Z(MATH(sinh)(x) * MATH(cos)(y), MATH(cosh)(x) * MATH(sin)(y));
#elif defined(IS_tanh)
  return complex_tanh(x, y);
#elif defined(IS_exp)
  return Z(MATH(exp)(x) * MATH(cos)(y), MATH(exp)(x) * MATH(sin)(y));
#elif defined(IS_log)
  return Z(MATH(log)(MATH(hypot)(x, y)), MATH(atan2)(y, x));
#elif defined(IS_log10)
  return Z(MATH(log10)(MATH(hypot)(x, y)), MATH(atan2)(y, x) / MATH(log)((Real)10));
#elif defined(IS_sqrt)
  // The smaller part comes from a quotient, because a difference would cancel.
  Real larger = MATH(sqrt)(MATH(hypot)(x, y) / 2 + MATH(fabs)(x) / 2);
  Real smaller = larger == 0 ? 0 : MATH(fabs)(y) / (2 * larger);
  return Z(x < 0 ? smaller : larger, MATH(copysign)(x < 0 ? larger : smaller, y));
#endif
}

#endif
