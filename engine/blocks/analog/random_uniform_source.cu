// Scales a fraction of 64 bits, so that no value is likelier than another by more than 2^-32 of its chance.
DEVICE Out random_uniform_source(u64 n, u64 first, u64 seed, u32 minimum, u32 count) {
  u32 words[4];
  philox(words, seed, 0, first + n);
  return (Out)(minimum + (u32)(((u64)words[0] * count + ((u64)words[1] * count >> 32)) >> 32));
}
