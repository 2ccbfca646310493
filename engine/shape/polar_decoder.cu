// A decoder walks the code's tree by a list of moves, which is the same for all words and ends in −1. A node of some level
// has 2^level beliefs, which are positive for a 0, and as many bits from `place` on. The root has the whole word.
//
//   LEFT     gives its left child the beliefs in the sums of its two halves
//   RIGHT    gives its right child those in its second half, now that the sums are decided
//   JOIN     makes its bits of its children's
//   DECIDE   takes its bits from its beliefs
//   FROZEN   leaves its bits zeros

enum { LEFT, RIGHT, JOIN, DECIDE, FROZEN };
#define N WORD_IN

typedef struct {
  int kind, level, place;
} Move;

DEVICE Move move_of(i32 packed) {
  const Move move = {packed & 7, packed >> 3 & 31, packed >> 8};
  return move;
}

// Each move is fetched while the one before it runs.
#define EACH_MOVE(packed) \
  for (i32 at = 0, packed = AT(const i32, PARAMS.moves)[0], next; packed >= 0 && (next = AT(const i32, PARAMS.moves)[++at], true); packed = next)

typedef union {
  f32 number;
  u32 bits;
} Belief;

DEVICE f32 flipped(f32 belief, u32 sign) {
  Belief b = {belief};
  b.bits ^= sign & 0x80000000u;
  return b.number;
}

DEVICE f32 belief_in_sum(f32 a, f32 b) {
  const Belief first = {a}, second = {b};
  return flipped(MIN(fabsf(a), fabsf(b)), first.bits ^ second.bits);
}

// Returns the belief that an input gives. The factor is stock's, so that sums round alike. NaN says nothing, and no sum overflows.
DEVICE f32 belief_of(f32 x) {
  const f32 sure = 1e20f;
  return -2.19722458f * (x > sure ? sure : x < -sure ? -sure : x == x ? x : 0);
}

// Multiplies by F⊗n, which turns a word back into u. There are `width` entries for each place.
#define UNPOLARIZE(entries, width)                        \
  UNROLL for (int level = 0; level < LEVELS; level++) {   \
    EACH(pair, N / 2 * (width)) {                         \
      const int span = (width) << level, i = pair + (pair & -span); \
      entries[i] ^= entries[i + span];                    \
    }                                                     \
    SYNC;                                                 \
  }
