// The 1 tells a phase from a state that has been cleared.
DEVICE cf32 marked_phase(f32 x, f32 sensitivity) { return cf(sensitivity * x, 1); }
