DEVICE cf32 weigh(cf32 x, f32 weight) { return cscale(x, weight); }
