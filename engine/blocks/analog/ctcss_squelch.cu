// The amplitude that a frame's sum stands for, rounded down to a multiple of 1e-5.
DEVICE f32 tone_strength(cf32 sum, f32 scale) { return floorf(1e5f * sqrtf(cnorm(cscale(sum, scale)))) / 1e5f; }

// Gives 1 for a frame that has the tone, or a NaN, and otherwise 0.
DEVICE f32 ctcss_squelch(cf32 below, cf32 on, cf32 above, f32 scale, f32 level) {
  f32 tone = tone_strength(on, scale);
  return !((tone < level) | (tone < tone_strength(below, scale)) | (tone < tone_strength(above, scale)));
}

// kernel: ctcss_mix
DEVICE cf32 ctcss_mix(f32 x, Angle phase) { return cscale(cis(phase), x); }

// kernel: ctcss_hold
DEVICE f32 ctcss_hold(INPUTS, i64 n, i64 lead, i64 length) { return X0((i64)((u64)(n + lead) / (u64)length)); }
