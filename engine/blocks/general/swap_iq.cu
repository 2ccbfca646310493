DEVICE cf32 swap_iq(cf32 x) { return cf(x.im, x.re); }

// kernel: swap_iq_partner
DEVICE i64 swap_iq_partner(i64 n) { return n ^ 1; }
