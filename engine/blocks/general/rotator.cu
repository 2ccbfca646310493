DEVICE cf32 rotator(cf32 x, Angle phase) { return cmul(x, cis(phase)); }
