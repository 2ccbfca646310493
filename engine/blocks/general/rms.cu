DEVICE f32 rms(f32 power) { return sqrtf(power); }
