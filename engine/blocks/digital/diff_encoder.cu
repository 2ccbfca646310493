// kernel: add_modulo
DEVICE u8 add_modulo(u32 a, u32 b, u32 modulus) { return (u8)((a + b) % modulus); }
