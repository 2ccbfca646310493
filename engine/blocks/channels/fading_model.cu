#ifdef ON_CPU
#define OVER_PATHS
#else
#define OVER_PATHS _Pragma("unroll 1")
#endif

// Sums each path's gain times the input delayed by that path's DEPTH taps. A flat fade has no taps. The first path's
// sinusoids have their own amplitude, since the line of sight takes part of its power.
//
// It is not inlined on the CPU: fused into a filter, it would be copied for each load, and take seconds to compile.
#define ARGUMENTS                                                                                     \
  INPUTS, i64 n, cf32 undelayed, GLOBAL const f32 *taps, i64 shift, u64 span, GLOBAL const u64 *legs, \
      f32 amplitude, f32 first_amplitude, f32 sight_amplitude, Angle sight
#ifdef ON_CPU
static __attribute__((noinline)) cf32 fading_model(ARGUMENTS) {
#else
DEVICE cf32 fading_model(ARGUMENTS) {
#endif
  u64 time = n + shift, leg = time / span, within = time - leg * span;
  u32 laps = (u32)(leg / LEGS);
  GLOBAL const u64 *rays = legs + leg % LEGS * PATHS * 4 * RAYS;
  cf32 sum = cf(0, 0), direct = LINE_OF_SIGHT ? cscale(cis(sight), sight_amplitude) : cf(0, 0);
  OVER_PATHS for (int path = 0; path < PATHS; path++, rays += 4 * RAYS, taps += DEPTH) {
    cf32 echo = undelayed;
#if DEPTH
    for (int k = 0; k < DEPTH; k++) echo = mac_cf32_f32(echo, X0(n - k), taps[k]);
#endif
    cf32 scattered = cf(part(rays, laps, within), part(rays + 2 * RAYS, laps, within));
    cf32 gain = path ? cscale(scattered, amplitude) : mac_cf32_f32(direct, scattered, first_amplitude);
    sum = mac_cf32_cf32(sum, echo, gain);
  }
  return sum;
}

// kernel: rays
// Not unrolled, the loop over the rays vectorises on the CPU, and compiles quickly for a GPU.
#ifdef ON_CPU
#define OVER_RAYS _Pragma("GCC unroll 1")
#else
#define OVER_RAYS _Pragma("unroll 2")
#endif

// The cosine of a fraction of a turn in 32-bit fixed point, as a sine within a quarter turn.
DEVICE f32 cosine(u32 angle) {
  f32 x = 1 - fabsf((f32)(i32)angle) * 0x1p-30f, xx = x * x;
  return x * (1.57079629f + xx * (-0.645963358f + xx * (0.0796884748f + xx * (-0.00467222026f + xx * 0.00015081716f))));
}

// Sums the RAYS sinusoids of one part of a gain, at sample `within` of a leg.
DEVICE f32 part(GLOBAL const u64 *words, u32 laps, u64 within) {
  // The lower half of start is the phase at which the leg begins, and the upper half what each lap adds to that.
  typedef struct ALIGNED(16) { u64 step, start; } Ray;
  GLOBAL const Ray *rays = (GLOBAL const Ray *)words;
  f32 sum = 0;
  OVER_RAYS for (int i = 0; i < RAYS; i++) {
    u64 step = rays[i].step, start = rays[i].start;
    sum += cosine((u32)start + laps * (u32)(start >> 32) + (u32)(within * step >> 32));
  }
  return sum;
}
