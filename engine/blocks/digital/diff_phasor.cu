DEVICE cf32 diff_phasor(cf32 before, cf32 now) { return cmul(now, cconj(before)); }
