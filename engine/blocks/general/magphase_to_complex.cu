DEVICE cf32 magphase_to_complex(f32 mag, f32 phase) { return cf(mag * cosf(phase), mag * sinf(phase)); }
