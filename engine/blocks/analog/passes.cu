DEVICE u8 passes(f32 envelope) { return envelope >= 0; }
