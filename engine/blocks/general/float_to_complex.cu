DEVICE cf32 float_to_complex(f32 re, f32 im) { return cf(re, im); }
