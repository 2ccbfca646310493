DEVICE f32 complex_to_imag(cf32 x) { return x.im; }
