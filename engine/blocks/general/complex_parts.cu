// kernel: complex_to_arg
DEVICE f32 complex_to_arg(cf32 x) { return carg_or_zero(x); }

// kernel: complex_to_imag
DEVICE f32 complex_to_imag(cf32 x) { return x.im; }

// kernel: complex_to_mag
DEVICE f32 complex_to_mag(cf32 x) { return sqrtf(cnorm(x)); }

// kernel: complex_to_real
DEVICE f32 complex_to_real(cf32 x) { return x.re; }

// kernel: magphase_to_complex
DEVICE cf32 magphase_to_complex(f32 mag, f32 phase) { return cf(mag * cosf(phase), mag * sinf(phase)); }
