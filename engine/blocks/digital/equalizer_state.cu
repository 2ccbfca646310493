DEVICE i16 equalizer_state(f32 mode) { return (i16)mode; }
