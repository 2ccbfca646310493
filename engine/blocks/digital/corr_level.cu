DEVICE f32 corr_level(f32 sum, f32 factor, i64 terms) { return sum * factor / (int)terms; }
