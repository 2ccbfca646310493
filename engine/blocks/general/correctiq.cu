DEVICE cf32 correctiq(cf32 x, cf32 offset) { return sub_cf32(x, offset); }

// kernel: correctiq_auto
DEVICE cf32 correctiq_auto(cf32 x, cf32 mean, cf32 held, i64 n, i64 last) {
  bool learning = n < last;
  return cf(x.re - (learning ? mean.re : held.re), x.im - (learning ? mean.im : held.im));
}

// kernel: only_at. The running sum of this holds one element for ever.
DEVICE cf32 only_at(cf32 x, i64 n, i64 last) { return cf(n == last ? x.re : 0, n == last ? x.im : 0); }

// kernel: is_at
DEVICE u8 is_at(cf32 x, i64 n, i64 last) { return n == last; }
