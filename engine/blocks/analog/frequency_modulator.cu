DEVICE cf32 frequency_modulator(Angle phase) { return cis(phase); }
