DEVICE i64 deal(u64 n, u64 way, u64 ways, u64 run) { return (n / run * ways + way) * run + n % run; }
