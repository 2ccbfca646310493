// kernel: complex_to_arg
DEVICE f32 complex_to_arg(cf32 x) { return carg_or_zero(x); }

// kernel: complex_part
DEVICE f32 complex_part(cf32 x, int part) { return part ? x.im : x.re; }
