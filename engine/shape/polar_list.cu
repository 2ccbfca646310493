// The paths of one word lie side by side, and a place's bits share an entry. No path is ever copied: each only remembers,
// for each level, which path it was when that level was last written.

#define NO_PATH 1e38f

#if PATHS > 32
typedef u64 Entry;
#else
typedef u32 Entry;
#endif

typedef struct ALIGNED(16) {
  u8 at[16];
} Past;

typedef struct {
  Past was[PATHS];
  f32 cost[PATHS];
} List;

DEVICE f32 cost_of(f32 belief, int bit) { return MAX(bit ? belief : -belief, 0); }

// Candidate 2p + b is path p with the bit b. The cheapest are chosen, in their order.
typedef struct {
  f32 cost[2 * PATHS];
  u8 chosen[PATHS];
} Candidates;

DEVICE void branch(LOCAL const List *list, LOCAL List *next, LOCAL Candidates *all, WORK const f32 *leaf, WORK Entry *entry) {
  EACH(candidate, 2 * PATHS) all->cost[candidate] = list->cost[candidate >> 1] + cost_of(leaf[candidate >> 1], candidate & 1);
  BARRIER;
  EACH(candidate, 2 * PATHS) {
    const f32 cost = all->cost[candidate];
    int rank = 0;
    for (int other = 0; other < 2 * PATHS; other++) rank += (all->cost[other] < cost) | ((all->cost[other] == cost) & (other < candidate));
    if (rank < PATHS) all->chosen[rank] = candidate, next->cost[rank] = cost;
  }
  BARRIER;
  EACH(path, PATHS) next->was[path] = list->was[all->chosen[path] >> 1];
  if (lane == 0) {
    Entry bits = 0;
    for (int path = 0; path < PATHS; path++) bits |= (Entry)(all->chosen[path] & 1) << path;
    *entry = bits;
  }
}

// Returns belief i of a node, for a path. All paths share the root's.
DEVICE f32 belief_at(WORK const f32 *node, int level, int i, int path) { return level == LEVELS ? node[i] : node[i * PATHS + path]; }

#define WAS(path) list->was[path].at[move.level]

STAGE {
  SHARED List lists[2];
  SHARED Candidates candidates;
  OPEN_WORDS(first, count);
  // A level's beliefs start at 2^level.
  WORK f32 *beliefs = (WORK f32 *)workspace, *root = beliefs + N * PATHS;
  WORK Entry *entries = (WORK Entry *)(root + N);

  WITH_CHECKS(EACH(i, N) beliefs[i] = belief_of(INPUT(first * N + i)));
  EACH(path, PATHS) lists[0].cost[path] = path == 0 ? 0 : NO_PATH;
  EACH(i, 16 * PATHS) lists[0].was[i / 16].at[i % 16] = 0;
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
    WORK f32 *node = beliefs + size * PATHS, *child = beliefs + part * PATHS;
    WORK Entry *bits = entries + move.place;
    if (move.kind == LEFT) {
      EACH(i, part * PATHS) {
        const int at = (u32)i / PATHS, path = (u32)i % PATHS;
        child[i] = belief_in_sum(belief_at(node, move.level, at, path), belief_at(node, move.level, part + at, path));
      }
      EACH(path, PATHS) WAS(path) = path;
    } else if (move.kind == RIGHT) {
      EACH(i, part * PATHS) {
        const int at = (u32)i / PATHS, path = (u32)i % PATHS;
        const f32 sum = flipped(belief_at(node, move.level, at, WAS(path)), (u32)(bits[at] >> path) << 31);
        child[i] = belief_at(node, move.level, part + at, WAS(path)) + sum;
      }
      SYNC;
      // From here on it tells which of the left child's bits are a path's.
      EACH(path, PATHS) WAS(path) = path;
    } else if (move.kind == JOIN) {
      EACH(i, part) {
        Entry joined = bits[part + i];
        for (int path = 0; path < PATHS; path++) joined ^= (bits[i] >> WAS(path) & 1) << path;
        bits[i] = joined;
      }
    } else if (move.kind == FROZEN) {
      EACH(path, PATHS) {
        f32 cost = list->cost[path];
        for (int i = 0; i < size; i++) cost += cost_of(node[i * PATHS + path], 0);
        list->cost[path] = cost;
      }
    } else {
      branch(list, lists + (now ^= 1), &candidates, node, bits);
    }
    SYNC;
  }

  int best = 0;
  for (int path = 1; path < PATHS; path++) best = lists[now].cost[path] < lists[now].cost[best] ? path : best;
  if (!SYSTEMATIC) UNPOLARIZE(entries, 1)
  GLOBAL const i32 *places = AT(const i32, PARAMS.places);
  EACH_RESULT(i, first, count, (u8)(entries[places[i]] >> best & 1));
}
