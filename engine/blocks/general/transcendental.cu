// MATH names a function of the maths library for a Real. Only C11 lacks overloading.
#ifdef ON_CPU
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

// Samples that are not finite give what annex G of the C standard says.
DEVICE bool is_infinite(Real x) { return x == x && x - x != 0; }

// A product in which 0 times infinity or NaN is 0.
DEVICE Real times(Real a, Real b) { return (a == 0 || b == 0) && a * b != 0 ? 0 : a * b; }

// size · factor, where size is exp, cosh or sinh of x. If size has overflowed, it is taken as weight · exp(|x| / 2)².
DEVICE Real scaled(Real size, Real factor, Real x, Real weight) {
  if (!is_infinite(size)) return times(size, factor);
  Real root = MATH(exp)(MATH(fabs)(x) / 2);
  return times(times(MATH(copysign)(weight * root, size), factor), root);
}

// a · cos(y) + j b · sin(y), where a and b are such sizes. If x is infinite and y is not finite, the real part is a.
DEVICE In rotated(Real a, Real b, Real x, Real y, Real weight) {
  Real across = MATH(cos)(y);
  return Z(is_infinite(x) && across != across ? a : scaled(a, across, x, weight), scaled(b, MATH(sin)(y), x, weight));
}

DEVICE In complex_cosh(Real x, Real y) { return rotated(MATH(cosh)(x), MATH(sinh)(x), x, y, 0.5f); }
DEVICE In complex_sinh(Real x, Real y) { return rotated(MATH(sinh)(x), MATH(cosh)(x), x, y, 0.5f); }

// Beyond ±40 the real part makes no difference, and the squares would overflow.
DEVICE In complex_tanh(Real x, Real y) {
  if (is_infinite(x)) return Z(x > 0 ? 1 : -1, 0);
  x = x > 40 ? 40 : x < -40 ? -40 : x;
  Real rising = MATH(sinh)(x), across = MATH(cos)(y), divisor = rising * rising + across * across;
  return Z(x == 0 ? x : rising * MATH(cosh)(x) / divisor, y == 0 ? y : MATH(sin)(y) * across / divisor);
}

DEVICE In over_j(In z) { return Z(z.im, -z.re); }

// The magnitude of a finite number may overflow, but half of it cannot.
DEVICE Real log_magnitude(Real x, Real y) {
  Real magnitude = MATH(hypot)(x, y);
  return is_infinite(magnitude) ? MATH(log)(MATH(hypot)(x / 2, y / 2)) + MATH(log)((Real)2) : MATH(log)(magnitude);
}

DEVICE Out transcendental(In z) {
  Real x = z.re, y = z.im;
#if defined(IS_cos)
  return complex_cosh(-y, x);
#elif defined(IS_sin)
  return over_j(complex_sinh(-y, x));
#elif defined(IS_tan)
  return over_j(complex_tanh(-y, x));
#elif defined(IS_cosh)
  return complex_cosh(x, y);
#elif defined(IS_sinh)
  return complex_sinh(x, y);
#elif defined(IS_tanh)
  return complex_tanh(x, y);
#elif defined(IS_exp)
  return rotated(MATH(exp)(x), MATH(exp)(x), x, y, 1);
#elif defined(IS_log)
  return Z(log_magnitude(x, y), MATH(atan2)(y, x));
#elif defined(IS_log10)
  return Z(log_magnitude(x, y) / MATH(log)((Real)10), MATH(atan2)(y, x) / MATH(log)((Real)10));
#elif defined(IS_sqrt)
  if (is_infinite(y)) return Z(MATH(fabs)(y), y);
  // The smaller part comes from a quotient, because a difference would cancel. Quarters keep the sum from overflowing.
  Real weight = MATH(fabs)(x) > 1 || MATH(fabs)(y) > 1 ? 0.25f : 1;
  Real mean = (MATH(hypot)(x * weight, y * weight) + MATH(fabs)(x * weight)) / 2;
  Real larger = MATH(sqrt)(mean) * (weight < 1 ? 2 : 1);
  Real smaller = larger == 0 ? 0 : MATH(fabs)(y) / (2 * larger);
  return Z(x < 0 ? smaller : larger, MATH(copysign)(x < 0 ? larger : smaller, y));
#endif
}

#endif
