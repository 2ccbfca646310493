DEVICE cf32 delayed_conjugate(INPUTS, i64 n, i64 by) { return cconj(X0(n - by)); }
