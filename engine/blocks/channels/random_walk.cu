// One step of a walk. The sum of 16 random bytes is close to Gaussian, and has the same bits on every device.
DEVICE i64 random_walk(u64 n, u64 first, u64 seed, i64 scale) {
  u32 words[4], pairs = 0;
  philox(words, seed, 1, first + n);
  UNROLL for (int i = 0; i < 4; i++) pairs += (words[i] & 0x00ff00ffu) + (words[i] >> 8 & 0x00ff00ffu);
  return ((i32)((pairs & 0xffffu) + (pairs >> 16)) - 2040) * scale;
}
