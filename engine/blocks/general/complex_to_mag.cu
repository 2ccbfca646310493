DEVICE f32 complex_to_mag(cf32 x) { return sqrtf(cnorm(x)); }
