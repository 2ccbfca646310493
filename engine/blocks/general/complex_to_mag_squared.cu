DEVICE f32 complex_to_mag_squared(cf32 x) { return cnorm(x); }
