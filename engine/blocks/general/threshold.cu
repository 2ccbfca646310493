DEVICE f32 threshold(i32 side, f32 initial) { return side ? (f32)(side > 0) : initial; }
