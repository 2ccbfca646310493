DEVICE cf32 mixed_down(cf32 x, cf32 carrier) { return cmul(x, cconj(carrier)); }
