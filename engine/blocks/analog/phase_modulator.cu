// A sample that is not finite gives NaN.
DEVICE cf32 phase_modulator(f32 x, Angle phase) { return cscale(cis(phase), 1 + 0 * x); }
