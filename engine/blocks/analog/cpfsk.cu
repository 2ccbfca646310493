DEVICE cf32 cpfsk(Angle phase, f32 amplitude) { return cscale(cis(phase), amplitude); }

// kernel: cpfsk_step
DEVICE Angle cpfsk_step(u8 bit, int sample, Angle step) { return bit == 1 ? step : 0 - step; }
