// The trellis of a code of rate 1/2 with 64 states, a butterfly to a lane. A state has its newest bit on top, so
// states 2i and 2i + 1 lead to i and i + 32.
//
// Each state has one word: its path's cost in the upper half, and in the lower the bits that have left the register
// since the RUN began, oldest lowest. So the minimum that chooses a path also carries it along, no lane gathers the
// others' decisions, and tracing back takes one look-up for each run.

// By default, GCC uses only half of each AVX-512 register.
#if defined(ON_CPU) && defined(__AVX512F__) && __GNUC__ >= 11
#define FULL_WIDTH __attribute__((target("prefer-vector-width=512")))
#else
#define FULL_WIDTH
#endif

#define STATES 64
#define MEMORY 6
#define LANE_BUTTERFLIES (STATES / 2 / LANES)
#define COST(word) ((word) & ~0xffff)

// Symbols run from 0, a sure zero, to 255. What is not known has weight 0.
DEVICE i32 weight(u8 symbol) { return 2 * symbol - 255; }

// A step's two weights share a word. The product with a butterfly's two signs has their signed sum in its upper half.
DEVICE u32 paired(i32 first, i32 second) { return ((u32)first << 16) + (u32)second; }

DEVICE void load_signs(u32 *mine, GLOBAL const u32 *signs) {
  for (int j = 0; j < LANE_BUTTERFLIES; j++) mine[j] = signs[lane + j * LANES];
}

// Takes up to RUN steps from the words in the first half of paths, and returns where they end up. RUN is even.
DEVICE LOCAL const i32 *advance(LOCAL i32 *paths, LOCAL const u32 *pairs, int steps, const u32 *signs) {
  u32 pair[RUN];
  UNROLL for (int k = 0; k < RUN; k++) pair[k] = pairs[k];
  const i32 floor = COST(paths[0]);
  UNROLL for (int k = 0; k < RUN; k++) {
    if (k == steps) break;
    LOCAL i32 *from = paths + k % 2 * STATES, *to = paths + (1 - k % 2) * STATES;
    INDEPENDENT for (int j = 0; j < LANE_BUTTERFLIES; j++) {
      int i = lane + j * LANES;
      i32 even = from[2 * i], odd = from[2 * i + 1], branch = COST((i32)(pair[k] * signs[j] + 0x8000));
      if (k == 0) even = COST(even) - floor, odd = COST(odd) - floor;
      odd += 1 << k;
      to[i] = MIN(even + branch, odd - branch);
      to[i + STATES / 2] = MIN(even - branch, odd + branch);
    }
    BARRIER;
  }
  return paths + steps % 2 * STATES;
}
