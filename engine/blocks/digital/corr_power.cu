DEVICE f32 corr_power(cf32 corr) { return cnorm(corr); }
