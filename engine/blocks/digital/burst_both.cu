DEVICE i32 burst_both(i32 a, i32 b) { return a & b; }
