// kernel: deinterleave
DEVICE i64 deinterleave(u64 n, u64 way, u64 ways, u64 run) { return (n / run * ways + way) * run + n % run; }

// kernel: interleave
DEVICE Out interleave(INPUTS, u64 n, u64 ways, u64 run) {
  int way = (int)(n / run % ways);
  i64 i = n / (run * ways) * run + n % run;
  return X(way, i);
}
