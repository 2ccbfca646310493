DEVICE f32 uchar_to_float(u8 x) { return x; }
