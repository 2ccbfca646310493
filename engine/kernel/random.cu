// Random numbers that are a function of a seed and an index, so that any lane may compute any of them, again and again.

// The Philox4x32-10 generator of Salmon, Moraes, Dror and Shaw (2011): four independent words for each index. A block
// that needs more takes them from further streams.
DEVICE void philox(u32 *words, u64 seed, u64 stream, u64 index) {
  u32 a = (u32)index, b = (u32)(index >> 32), c = (u32)stream, d = (u32)(stream >> 32);
  u32 key0 = (u32)seed, key1 = (u32)(seed >> 32);
  UNROLL for (int step = 0; step < 10; step++) {
    u64 left = (u64)a * 0xD2511F53u, right = (u64)c * 0xCD9E8D57u;
    a = (u32)(right >> 32) ^ b ^ key0;
    b = (u32)right;
    c = (u32)(left >> 32) ^ d ^ key1;
    d = (u32)left;
    key0 += 0x9E3779B9u;
    key1 += 0xBB67AE85u;
  }
  words[0] = a;
  words[1] = b;
  words[2] = c;
  words[3] = d;
}

// Uniform between -1 and 1, and symmetric about 0.
DEVICE f32 random_uniform(u32 word) { return (f32)(((i32)word >> 7) | 1) * 0x1p-24f; }

// Exponential with mean 1, out to 43.7. It leaves the lowest bit of each word unused.
DEVICE f32 random_exponential(u32 coarse, u32 fine) {
  f32 u = ((f32)(i32)(coarse >> 1) + ((f32)(i32)(fine >> 1) + 0.5f) * 0x1p-31f) * 0x1p-31f;
  return fabsf(log2_normal(u)) * 0.693147181f;
}

// Laplacian with variance 2.
DEVICE f32 random_laplacian(u32 coarse, u32 fine) { return (fine & 1 ? -1.0f : 1.0f) * random_exponential(coarse, fine); }

// Two independent Gaussians with variance 1, out to 9.3, from the first three words.
DEVICE cf32 random_gaussians(const u32 *words) {
  return cscale(cis((Angle)words[2] << 32), sqrtf(2 * random_exponential(words[0], words[1])));
}
