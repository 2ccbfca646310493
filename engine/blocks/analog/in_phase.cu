// A sample that is not finite would stay in an average for good.
DEVICE f32 in_phase(cf32 y) { return fabsf(y.re) <= LARGEST_FLOAT ? y.re : 0; }
