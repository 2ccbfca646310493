// kernel: char_to_short
DEVICE i16 char_to_short(i8 x) { return (i16)(x * 256); }

// kernel: short_to_char
DEVICE i8 short_to_char(i16 x) { return (i8)(x >> 8); }
