DEVICE f32 stronger(f32 a, f32 b) { return MAX(a, b); }
