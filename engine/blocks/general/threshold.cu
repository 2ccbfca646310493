DEVICE f32 threshold(i32 side, f32 initial) { return side ? (f32)(side > 0) : initial; }

// kernel: threshold_hold
DEVICE i32 threshold_hold(i32 earlier, i32 side) { return side ? side : earlier; }

// kernel: threshold_side
DEVICE i32 threshold_side(f32 x, f32 lo, f32 hi) { return x > hi ? 1 : x < lo ? -1 : 0; }
