// A point takes so many samples: itself, and then zeros.
DEVICE cf32 dvbs2_modulator(u8 label, int sample, int mask, GLOBAL const cf32 *points) {
  return sample == 0 ? points[label & mask] : zero_cf32();
}
