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

// kernel: polar_cancel
// The group's words lie side by side, so every move is one loop over consecutive elements. A bit takes a byte.

#if WORDS >= 4
typedef u32 Bits;
#elif WORDS == 2
typedef i16 Bits;
#else
typedef u8 Bits;
#endif
#define WIDTH (WORDS / (int)sizeof(Bits))

STAGE {
  OPEN_WORDS(first, count);
  // A level's beliefs start at 2^level. The input waits below the root's, each word one further from a multiple of the banks.
  WORK f32 *beliefs = (WORK f32 *)workspace + WORDS, *arrived = (WORK f32 *)workspace;
  WORK u8 *bits = (WORK u8 *)(beliefs + 2 * N * WORDS);
  WORK Bits *entries = (WORK Bits *)bits;

  for (int word = 0; word < WORDS; word++) {
    // A group with too few words repeats its last.
    const i64 origin = (first + MIN(word, count - 1)) * N;
    WITH_CHECKS(EACH(i, N) arrived[word * (N + 1) + i] = belief_of(INPUT(origin + i)));
  }
  EACH(i, N * WIDTH) entries[i] = 0;
  SYNC;
  EACH(i, N * WORDS) {
    const u32 source = AT(const i32, PARAMS.sources)[(u32)i / WORDS];
    beliefs[N * WORDS + i] = flipped(arrived[(u32)i % WORDS * (N + 1) + source / 2], source << 31);
  }
  SYNC;

  EACH_MOVE(packed) {
    const Move move = move_of(packed);
    const int size = WORDS << move.level, part = size >> 1;
    WORK f32 *node = beliefs + size, *child = beliefs + part;
    WORK u8 *own_bits = bits + move.place * WORDS;
    if (move.kind == LEFT) {
      EACH(i, part) child[i] = belief_in_sum(node[i], node[part + i]);
    } else if (move.kind == RIGHT) {
      EACH(i, part) child[i] = node[part + i] + flipped(node[i], (u32)own_bits[i] << 31);
    } else if (move.kind == JOIN) {
      WORK Bits *left = entries + move.place * WIDTH;
      const int span = WIDTH << move.level >> 1;
      EACH(i, span) left[i] ^= left[span + i];
    } else {
      EACH(i, size) own_bits[i] = node[i] < 0;
    }
    SYNC;
  }

  if (!SYSTEMATIC) UNPOLARIZE(entries, WIDTH)
  GLOBAL const i32 *places = AT(const i32, PARAMS.places);
  EACH_RESULT(i, first, count, bits[places[(u32)i % WORD_OUT] * WORDS + (u32)i / WORD_OUT]);
}

// kernel: polar_list
// The paths of one word lie side by side, and a place's bits share an entry. No path is ever copied: each only remembers,
// for each level, which path it was when that level was last written.

#define NO_PATH 1e38f

typedef struct {
  f32 cost[PATHS];
  u8 was[LEVELS + 1][PATHS];
} List;

DEVICE f32 cost_of(f32 belief, int bit) { return MAX(bit ? belief : -belief, 0); }

// Candidate 2p + b is path p with the bit b. The cheapest go on, in their order.
DEVICE void branch(LOCAL const List *list, LOCAL List *next, LOCAL u8 *chosen, WORK const f32 *leaf, WORK u32 *entry) {
  EACH(candidate, 2 * PATHS) {
    const f32 cost = list->cost[candidate / 2] + cost_of(leaf[candidate / 2], candidate & 1);
    int rank = 0;
    UNROLL for (int other = 0; other < 2 * PATHS; other++) {
      const f32 others = list->cost[other / 2] + cost_of(leaf[other / 2], other & 1);
      rank += others < cost || (others == cost && other < candidate);
    }
    if (rank < PATHS) chosen[rank] = candidate, next->cost[rank] = cost;
  }
  SYNC;
  EACH(i, (LEVELS + 1) * PATHS) next->was[(u32)i / PATHS][(u32)i % PATHS] = list->was[(u32)i / PATHS][chosen[(u32)i % PATHS] / 2];
  if (lane == 0) {
    u32 bits = 0;
    UNROLL for (int path = 0; path < PATHS; path++) bits |= (chosen[path] & 1u) << path;
    *entry = bits;
  }
}

// Returns belief i of a node, for a path. All paths share the root's.
DEVICE f32 belief_at(WORK const f32 *node, int level, int i, int path) { return level == LEVELS ? node[i] : node[i * PATHS + path]; }

STAGE {
  SHARED List lists[2];
  SHARED u8 chosen[PATHS];
  OPEN_WORDS(first, count);
  // A level's beliefs start at 2^level.
  WORK f32 *beliefs = (WORK f32 *)workspace, *root = beliefs + N * PATHS;
  WORK u32 *entries = (WORK u32 *)(root + N);

  WITH_CHECKS(EACH(i, N) beliefs[i] = belief_of(INPUT(first * N + i)));
  EACH(path, PATHS) lists[0].cost[path] = path == 0 ? 0 : NO_PATH;
  EACH(i, (LEVELS + 1) * PATHS) lists[0].was[(u32)i / PATHS][(u32)i % PATHS] = (u32)i % PATHS;
  SYNC;
  EACH(i, N) {
    const u32 source = AT(const i32, PARAMS.sources)[i];
    root[i] = flipped(beliefs[source / 2], source << 31), entries[i] = 0;
  }
  SYNC;

  int now = 0;
  EACH_MOVE(packed) {
    const Move move = move_of(packed);
    const int size = 1 << move.level, part = size >> 1;
    LOCAL List *list = lists + now;
    LOCAL u8 *was = list->was[move.level];
    WORK f32 *node = beliefs + size * PATHS, *child = beliefs + part * PATHS;
    WORK u32 *bits = entries + move.place;
    if (move.kind == LEFT) {
      EACH(i, part * PATHS) {
        const int at = (u32)i / PATHS, path = (u32)i % PATHS;
        child[i] = belief_in_sum(belief_at(node, move.level, at, path), belief_at(node, move.level, part + at, path));
      }
      EACH(path, PATHS) was[path] = path;
    } else if (move.kind == RIGHT) {
      EACH(i, part * PATHS) {
        const int at = (u32)i / PATHS, path = (u32)i % PATHS;
        const f32 sum = flipped(belief_at(node, move.level, at, was[path]), bits[at] >> path << 31);
        child[i] = belief_at(node, move.level, part + at, was[path]) + sum;
      }
      SYNC;
      // From here on it tells which of the left child's bits are a path's.
      EACH(path, PATHS) was[path] = path;
    } else if (move.kind == JOIN) {
      EACH(i, part) {
        u32 joined = bits[part + i];
        UNROLL for (int path = 0; path < PATHS; path++) joined ^= (bits[i] >> was[path] & 1) << path;
        bits[i] = joined;
      }
    } else if (move.kind == FROZEN) {
      EACH(path, PATHS) {
        f32 cost = list->cost[path];
        for (int i = 0; i < size; i++) cost += cost_of(node[i * PATHS + path], 0);
        list->cost[path] = cost;
      }
    } else {
      branch(list, lists + (now ^= 1), chosen, node, bits);
    }
    SYNC;
  }

  int best = 0;
  for (int path = 1; path < PATHS; path++) best = lists[now].cost[path] < lists[now].cost[best] ? path : best;
  if (!SYSTEMATIC) UNPOLARIZE(entries, 1)
  GLOBAL const i32 *places = AT(const i32, PARAMS.places);
  EACH_RESULT(i, first, count, (u8)(entries[places[i]] >> best & 1));
}
