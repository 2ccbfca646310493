// kernel: add_modulo
DEVICE u8 add_modulo(u32 a, u32 b, u32 modulus) { return (u8)((a + b) % modulus); }

// kernel: diff_decoder. Adding a multiple of the modulus keeps the difference from going below zero.
DEVICE u8 diff_decoder(u8 before, u8 now, u32 modulus, u32 inverted) {
  return (u8)((CEIL_DIV(256, modulus) * modulus + now - before + inverted) % modulus);
}
