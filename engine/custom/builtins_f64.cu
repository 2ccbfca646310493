// The builtins in double precision, for what is computed with n.

#ifdef ON_CPU
#define DOUBLE_MATHS(name) __builtin_##name
#else
#define DOUBLE_MATHS(name) name
#endif

// Takes the whole turns off a phase, after which single precision is enough for its sine.
DEVICE f64 reduced(f64 phase) { return phase - 6.283185307179586 * DOUBLE_MATHS(rint)(phase * 0.15915494309189535); }
DEVICE cf64 reduced_exponent(cf64 z) { return make_cf64(z.re, reduced(z.im)); }

DEVICE cf64 dbl_times(f64 k, cf64 z) { return make_cf64(z.re * k, z.im * k); }
DEVICE cf64 dbl_cscale(cf64 z, f64 k) { return dbl_times(k, z); }
DEVICE cf64 dbl_over(cf64 z, f64 k) { return make_cf64(z.re / k, z.im / k); }
DEVICE bool dbl_same(cf64 a, cf64 b) { return a.re == b.re && a.im == b.im; }

DEVICE cf64 dbl_conj(cf64 z) { return make_cf64(z.re, -z.im); }
DEVICE f64 dbl_norm(cf64 z) { return z.re * z.re + z.im * z.im; }
DEVICE f64 dbl_arg(cf64 z) { return z.re == 0 && z.im == 0 ? 0 : DOUBLE_MATHS(atan2)(z.im + 0.0, z.re); }
DEVICE f64 dbl_cabs(cf64 z) { return DOUBLE_MATHS(hypot)(z.re, z.im); }
DEVICE cf64 dbl_cis(f64 x) { return make_cf64(DOUBLE_MATHS(cos)(x), DOUBLE_MATHS(sin)(x)); }
DEVICE cf64 dbl_cexp(cf64 z) { return dbl_times(DOUBLE_MATHS(exp)(z.re), dbl_cis(z.im)); }
DEVICE cf64 dbl_quotient(cf64 a, cf64 b) { return dbl_over(mul_cf64(a, dbl_conj(b)), dbl_norm(b)); }
