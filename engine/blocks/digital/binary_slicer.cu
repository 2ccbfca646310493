DEVICE u8 binary_slicer(f32 x) { return x >= 0; }
