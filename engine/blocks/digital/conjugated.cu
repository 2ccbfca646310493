DEVICE cf32 conjugated(cf32 x) { return cconj(x); }
