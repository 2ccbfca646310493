DEVICE u8 bit_of(INPUTS, u64 n) { return X0((i64)(n / 8)) >> (7 - n % 8) & 1; }
