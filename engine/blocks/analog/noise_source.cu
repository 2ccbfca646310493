#define UNIFORM 0
#define GAUSSIAN 1
#define LAPLACIAN 2

// One real part. It selects among values that are all computed, so that the host's loop vectorises.
DEVICE f32 part(int type, u32 coarse, u32 fine, f32 gaussian) {
  f32 flat = random_uniform(coarse), laplacian = random_laplacian(coarse, fine), burst = 1.41421356f * fabsf(laplacian);
  f32 z = burst > 9 ? burst : 0;
  z = type == LAPLACIAN ? laplacian : z;
  z = type == GAUSSIAN ? gaussian : z;
  return type == UNIFORM ? flat : z;
}

DEVICE Out noise_source(u64 n, u64 first, u64 seed, int type, f32 ampl) {
  u32 words[4];
  philox(words, seed, 0, first + n);
  cf32 gaussians = random_gaussians(words);
  f32 re = ampl * part(type, words[0], words[1], gaussians.re);
#if PARTS == 2
  return cf(re, ampl * part(type, words[2], words[3], gaussians.im));
#elif defined(LIMIT)
  return (Out)MAX(MIN(re, LIMIT), -LIMIT);
#else
  return re;
#endif
}
