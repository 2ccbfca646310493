DEVICE i8 short_to_char(i16 x) { return (i8)(x >> 8); }
