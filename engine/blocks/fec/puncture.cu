DEVICE i64 puncture(u64 n, u64 in, u64 out, GLOBAL const u8 *places) { return n / out * in + places[n % out]; }
