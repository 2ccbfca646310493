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
