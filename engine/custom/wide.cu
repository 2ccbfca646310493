// The vocabulary in double precision, for what is computed with n.

#ifdef ON_CPU
#define WIDE_MATHS(name) __builtin_##name
#else
#define WIDE_MATHS(name) name
#endif

// Takes the whole turns off a phase, after which single precision is enough for its sine.
DEVICE f64 reduced(f64 phase) { return phase - 6.283185307179586 * WIDE_MATHS(rint)(phase * 0.15915494309189535); }
DEVICE cf64 reduced_exponent(cf64 z) { return make_cf64(z.re, reduced(z.im)); }

DEVICE cf64 wide_times(f64 k, cf64 z) { return make_cf64(z.re * k, z.im * k); }
DEVICE cf64 wide_cscale(cf64 z, f64 k) { return wide_times(k, z); }
DEVICE cf64 wide_over(cf64 z, f64 k) { return make_cf64(z.re / k, z.im / k); }
DEVICE bool wide_same(cf64 a, cf64 b) { return a.re == b.re && a.im == b.im; }

DEVICE cf64 wide_conj(cf64 z) { return make_cf64(z.re, -z.im); }
DEVICE f64 wide_norm(cf64 z) { return z.re * z.re + z.im * z.im; }
DEVICE f64 wide_arg(cf64 z) { return z.re == 0 && z.im == 0 ? 0 : WIDE_MATHS(atan2)(z.im + 0.0, z.re); }
DEVICE f64 wide_cabs(cf64 z) { return WIDE_MATHS(hypot)(z.re, z.im); }
DEVICE cf64 wide_cis(f64 x) { return make_cf64(WIDE_MATHS(cos)(x), WIDE_MATHS(sin)(x)); }
DEVICE cf64 wide_cexp(cf64 z) { return wide_times(WIDE_MATHS(exp)(z.re), wide_cis(z.im)); }
DEVICE cf64 wide_quotient(cf64 a, cf64 b) { return wide_over(mul_cf64(a, wide_conj(b)), wide_norm(b)); }
