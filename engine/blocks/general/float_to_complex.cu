DEVICE cf32 float_to_complex(f32 re, f32 im) { return cf(re, im); }

// kernel: magphase_to_complex
DEVICE cf32 magphase_to_complex(f32 mag, f32 phase) { return cf(mag * cosf(phase), mag * sinf(phase)); }
