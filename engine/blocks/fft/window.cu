// kernel: weigh
DEVICE cf32 weigh(In x, f32 weight) { return cscale(typed2(cast, cf32, In)(x), weight); }
