DEVICE i16 char_to_short(i8 x) { return (i16)(x * 256); }
