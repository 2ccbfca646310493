DEVICE i32 threshold_hold(i32 earlier, i32 side) { return side ? side : earlier; }
