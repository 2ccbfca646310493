DEVICE cf32 hilbert(f32 delayed, f32 transformed) { return cf(delayed, transformed); }
