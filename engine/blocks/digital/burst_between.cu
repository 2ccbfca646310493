DEVICE i32 burst_between(In count, i32 low, i32 high) { return (i32)count >= low && (i32)count <= high; }
