// kernel: complex_part
DEVICE f32 complex_part(cf32 x, int part) { return part ? x.im : x.re; }
