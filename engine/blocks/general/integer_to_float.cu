DEVICE f32 integer_to_float(In x, f32 gain) { return (f32)x * gain; }
