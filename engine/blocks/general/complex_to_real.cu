DEVICE f32 complex_to_real(cf32 x) { return x.re; }
