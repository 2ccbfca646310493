DEVICE f32 decibels(f32 power) { return 3.01029996f * log2_normal(MAX(power, SMALLEST_NORMAL)); }
