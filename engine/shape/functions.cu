// kernel: conjugate
DEVICE cf32 conjugate(cf32 x) { return cconj(x); }

// kernel: larger
DEVICE f32 larger(f32 a, f32 b) { return MAX(a, b); }

// kernel: magnitude_of
DEVICE f32 magnitude_of(cf32 x) { return sqrtf(cnorm(x)); }

// kernel: multiply_conjugate
DEVICE cf32 multiply_conjugate(cf32 a, cf32 b) { return cmul(a, cconj(b)); }

// kernel: power_of
DEVICE f32 power_of(In x) { return cnorm(typed2(cast, cf32, In)(x)); }

// kernel: sum_of
DEVICE In sum_of(In a, In b) { return typed(add, In)(a, b); }

// kernel: product_of
DEVICE Out product_of(In a, In b) { return typed(mul, In)(a, b); }

// kernel: rotated
DEVICE cf32 rotated(cf32 x, Angle phase) { return cmul(x, cis(phase)); }
