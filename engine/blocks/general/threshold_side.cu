DEVICE i32 threshold_side(f32 x, f32 lo, f32 hi) { return x > hi ? 1 : x < lo ? -1 : 0; }
