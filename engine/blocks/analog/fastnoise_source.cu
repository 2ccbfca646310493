DEVICE Out fastnoise_source(u64 n, u64 first, u64 seed, u64 size, GLOBAL const Out *pool) {
  u32 words[4];
  philox(words, seed, 0, first + n);
  return pool[words[0] * size >> 32];
}
