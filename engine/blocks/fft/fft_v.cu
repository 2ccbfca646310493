// kernel: roll
DEVICE i64 roll(u64 n, u64 size, u64 first) { return n - n % size + (n + first) % size; }
