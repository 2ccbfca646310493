DEVICE cf32 agc3_output(INPUTS, i64 n, u64 group) { return cscale(X0(n), X1((i64)(n / group))); }
