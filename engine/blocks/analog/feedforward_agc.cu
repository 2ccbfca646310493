DEVICE cf32 feedforward_agc(cf32 x, f32 peak, f32 reference) { return cscale(x, reference / peak); }
