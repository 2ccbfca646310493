// Adding a multiple of the modulus keeps the difference from going below zero.
DEVICE u8 diff_decoder(u8 before, u8 now, u32 modulus, u32 inverted) {
  return (u8)((CEIL_DIV(256, modulus) * modulus + now - before + inverted) % modulus);
}

// kernel: diff_phasor
DEVICE cf32 diff_phasor(cf32 before, cf32 now) { return cmul(now, cconj(before)); }
