DEVICE u8 access_bit(In x) { return SOFT ? (f32)x >= 0.0f : (int)x & 1; }
