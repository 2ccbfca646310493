// One real part. All four distributions are summed, with a scale of zero for three of them, because a branch would keep the
// CPU's loop from vectorising.
DEVICE f32 part(u32 coarse, u32 fine, f32 normal, f32 flat, f32 gaussian, f32 laplacian, f32 impulse) {
  f32 z = random_laplacian(coarse, fine), burst = 1.41421356f * fabsf(z);
  return flat * random_uniform(coarse) + gaussian * normal + laplacian * z + impulse * (burst > 9 ? burst : 0);
}

DEVICE Out noise_source(u64 n, u64 first, u64 seed, f32 flat, f32 gaussian, f32 laplacian, f32 impulse) {
  u32 words[4];
  philox(words, seed, 0, first + n);
  cf32 normal = random_gaussians(words);
  f32 re = part(words[0], words[1], normal.re, flat, gaussian, laplacian, impulse);
#if PARTS == 2
  return cf(re, part(words[2], words[3], normal.im, flat, gaussian, laplacian, impulse));
#elif defined(LIMIT)
  return (Out)MAX(MIN(re, LIMIT), -LIMIT);
#else
  return re;
#endif
}

// kernel: fastnoise_source
DEVICE Out fastnoise_source(u64 n, u64 first, u64 seed, u64 size, GLOBAL const Out *pool) {
  u32 words[4];
  philox(words, seed, 0, first + n);
  return pool[words[0] * size >> 32];
}
