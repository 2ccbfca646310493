// A stable linear recurrence in one pass, and in single precision.
//
// A lane takes a chunk of samples as a block. Its outputs, and the state after it, are sums of its inputs and of the
// state before it, with weights from tables. So no rounding is fed back from sample to sample. That state is in a basis
// which keeps it well conditioned (scan_blocks.go), and is called normal here.
//
// What runs of 1, 2, 4, ... chunks add to the state is kept in a Fenwick tree, so that any state is a few jumps from the
// tile's first. Tiles form such a tree too, whose nodes the groups post to each other. The order of all sums is fixed.
//
// The recurrence's own state, a Carry, is what one job hands to the next, and the last tile advances it in its own
// precision. A sample or a state is wild if it is huge or not finite. From there to the end of the job, one lane of
// each group takes the recurrence's own steps.

#define CHUNKS (1 << LEVELS)
#define WILD 1e19f

// Where each table starts. A row has ORDER entries.
#define JUMPS 0                                                 // a matrix for each level
#define DRIVE (JUMPS + (LEVELS + TILE_LEVELS) * ORDER * ORDER)  // a row for each input of a chunk: what it adds to the state
#define RING (DRIVE + CHUNK * ORDER)                            // a row for each output: what the state adds to it
#define IMPULSE (RING + CHUNK * ORDER)                          // the impulse response
#define TABLES (IMPULSE + CHUNK)

typedef struct {
  In values[ORDER];
} Normal;

// What a run of tiles adds to the state.
typedef struct {
  Normal sum;
  i32 wild;
} Node;

#define NODE_WORDS (ORDER * (int)sizeof(In) / 4 + 1)
#define CARRY_WORDS ((int)sizeof(Carry) / 4)

typedef union {
  Node node;
  Carry carry;
  u32 words[MAX(NODE_WORDS, CARRY_WORDS)];
} Letter;

// The chunks' tree has a plane for each value, with gaps that spread its strides over the banks.
#define PLANE (CHUNKS + CHUNKS / 32 + 1)
#define SPREAD(chunk) ((chunk) + ((chunk) >> 5))

typedef struct ALIGNED(16) {
  f32 tables[TABLES];
  In samples[TILE], tree[ORDER * PLANE];
  // The nodes that cover the earlier tiles: one for each bit that is set in this tile's number.
  Node earlier[TILE_LEVELS];
  Normal before_job, before_tile;
  Carry exact;
  u64 ticket;
  i32 wild_here, wild_before;
} Group;

DEVICE bool is_wild_f32(f32 x) { return !(fabsf(x) < WILD); }
DEVICE bool is_wild_cf32(cf32 x) { return is_wild_f32(x.re) | is_wild_f32(x.im); }

DEVICE In weigh(In sum, In x, f32 weight) { return typed2(mac, In, f32)(sum, x, weight); }

DEVICE Normal normal_at_rest(void) {
  Normal zero;
  UNROLL for (int k = 0; k < ORDER; k++) zero.values[k] = typed(zero, In)();
  return zero;
}

// Adds to a state an earlier one, carried across 2^level chunks.
DEVICE Normal jump(LOCAL const Group *g, Normal later, Normal earlier, int level) {
  LOCAL const f32 *matrix = g->tables + JUMPS + level * (ORDER * ORDER);
  UNROLL for (int row = 0; row < ORDER; row++) {
    UNROLL for (int k = 0; k < ORDER; k++) later.values[row] = weigh(later.values[row], earlier.values[k], matrix[row * ORDER + k]);
  }
  return later;
}

DEVICE Normal node_at(LOCAL const Group *g, int chunk) {
  Normal node;
  UNROLL for (int k = 0; k < ORDER; k++) node.values[k] = g->tree[k * PLANE + SPREAD(chunk)];
  return node;
}

DEVICE void set_node(LOCAL Group *g, int chunk, Normal node) {
  UNROLL for (int k = 0; k < ORDER; k++) g->tree[k * PLANE + SPREAD(chunk)] = node.values[k];
}

// In a Fenwick tree, the last leaf of the node that a bit of a leaf's number stands for.
DEVICE int node_of(int leaf, int bit) { return (leaf >> bit << bit) - 1; }

// Advances a state from the start of the job to that of a tile.
DEVICE Normal to_tile(LOCAL const Group *g, Normal state, int tile) {
#pragma unroll 1
  for (int bit = TILE_LEVELS - 1; bit >= 0; bit--) {
    if (tile >> bit & 1) state = jump(g, g->earlier[bit].sum, state, LEVELS + bit);
  }
  return state;
}

// Advances a state from the start of the tile to that of a chunk.
DEVICE Normal to_chunk(LOCAL const Group *g, Normal state, int chunk) {
#pragma unroll 1
  for (int bit = LEVELS - 1; bit >= 0; bit--) {
    if (chunk >> bit & 1) state = jump(g, node_at(g, node_of(chunk, bit)), state, bit);
  }
  return state;
}

// Makes a leaf of what a chunk's inputs add to the state.
DEVICE void sum_chunk(LOCAL Group *g, int chunk) {
  Normal sum = normal_at_rest();
  bool wild = false;
  UNROLL for (int n = 0; n < CHUNK; n++) {
    In x = g->samples[chunk * CHUNK + n];
    wild |= typed(is_wild, In)(x);
    UNROLL for (int k = 0; k < ORDER; k++) sum.values[k] = weigh(sum.values[k], x, g->tables[DRIVE + n * ORDER + k]);
  }
  set_node(g, chunk, sum);
  if (wild) g->wild_here = true;
}

// Replaces a chunk's inputs by its outputs. Each sum starts with its oldest terms, which are usually the smallest.
DEVICE void filter_chunk(LOCAL Group *g, int chunk) {
  const Normal before = to_chunk(g, g->before_tile, chunk);
  In x[CHUNK];
  UNROLL for (int n = 0; n < CHUNK; n++) x[n] = g->samples[chunk * CHUNK + n];
  UNROLL for (int n = CHUNK - 1; n >= 0; n--) {
    In y = typed(zero, In)();
    UNROLL for (int k = 0; k <= n; k++) y = weigh(y, x[k], g->tables[IMPULSE + n - k]);
    UNROLL for (int k = ORDER - 1; k >= 0; k--) y = weigh(y, before.values[k], g->tables[RING + n * ORDER + k]);
    g->samples[chunk * CHUNK + n] = y;
  }
}

// One value of the normal state before the job. The table has the matrix into that basis, and then its inverse.
DEVICE In normal_value(const Stage *s, int row) {
  State sum = typed(zero, State)();
  for (int k = 0; k < ORDER; k++) {
    sum = typed2(mac, State, Part)(sum, AT(const State, s->job.state_in)[k], AT(const Part, PARAMS.basis)[row * ORDER + k]);
  }
  return typed2(cast, In, State)(sum);
}

// Adds a normal state to one of the recurrence's own.
DEVICE void add_normal(const Stage *s, Carry *sum, Normal state) {
  GLOBAL const Part *inverse = AT(const Part, PARAMS.basis) + ORDER * ORDER;
  UNROLL for (int row = 0; row < ORDER; row++) {
    UNROLL for (int k = 0; k <= row; k++) {
      sum->values[row] = typed2(mac, State, Part)(sum->values[row], typed2(cast, State, In)(state.values[k]), inverse[row * ORDER + k]);
    }
  }
}

// Takes the recurrence's own steps over some of the tile's samples.
DEVICE void step_exactly(const Stage *s, LOCAL Group *g, Carry *state, int from, int end, bool store) {
  Rule rule = rule_of(s);
#pragma unroll 1
  for (int n = from; n < end; n++) {
    In y = advance(&rule, state, g->samples[n]);
    if (store) g->samples[n] = y;
  }
}

// Finds the state after the job. The one before it is never rounded, or a long memory would stall among short jobs.
DEVICE void hand_on(const Stage *s, LOCAL Group *g, int tile, int count) {
  const int chunk = (count - 1) / CHUNK;
  Carry state = *AT(const Carry, s->job.state_in);
#pragma unroll 1
  for (int chunks = tile * CHUNKS + chunk, level = 0; chunks > 0; chunks >>= 1, level++) {
    if (!(chunks & 1)) continue;
    g->exact = state;
    state = at_rest();
    carry(s, &state, &g->exact, level);
  }
  add_normal(s, &state, to_chunk(g, to_tile(g, normal_at_rest(), tile), chunk));
  step_exactly(s, g, &state, chunk * CHUNK, count, false);
  *AT(Carry, s->job.state_out) = state;
}

// Filters a tile in or after which something is wild. The state goes from each such tile to the next.
DEVICE void filter_exactly(const Stage *s, LOCAL Group *g, Ticket ticket, int count, bool last) {
  Letter before, after;
  before.carry = after.carry = at_rest();
  if (!last) step_exactly(s, g, &after.carry, 0, count, false);
  if (ticket.tile == 0)
    before.carry = *AT(const Carry, s->job.state_in);
  else if (g->wild_before)
    collect(s, ticket, ticket.tile - 1, NODE_WORDS, before.words, CARRY_WORDS);
  else
    add_normal(s, &before.carry, g->before_tile);
  if (!last) {
    g->exact = before.carry;
    carry(s, &after.carry, &g->exact, LEVELS);
    post(s, ticket, NODE_WORDS, after.words, CARRY_WORDS);
  }
  step_exactly(s, g, &before.carry, 0, count, true);
  if (last) *AT(Carry, s->job.state_out) = before.carry;
}

// Fetches the nodes that some bits of the tile's number stand for.
DEVICE void look_back(const Stage *s, LOCAL Group *g, Ticket ticket, int bits) {
  EACH(bit, TILE_LEVELS) {
    if (!(bits >> bit & 1)) continue;
    Letter letter;
    collect(s, ticket, node_of(ticket.tile, bit), 0, letter.words, NODE_WORDS);
    g->earlier[bit].sum = letter.node.sum;
    g->earlier[bit].wild = letter.node.wild;
  }
}

// Posts the node that ends with this tile: the tile itself, and the nodes of some lowest bits.
DEVICE void post_node(const Stage *s, LOCAL const Group *g, Ticket ticket, int bits) {
  Letter letter;
  letter.node.sum = node_at(g, CHUNKS - 1);
  letter.node.wild = g->wild_here;
#pragma unroll 1
  for (int bit = 0; bits >> bit; bit++) {
    letter.node.sum = jump(g, letter.node.sum, g->earlier[bit].sum, LEVELS + bit);
    letter.node.wild |= g->earlier[bit].wild;
  }
  post(s, ticket, 0, letter.words, NODE_WORDS);
}

// Moves each sample of the tile. In a whole one a lane issues all its loads before its first store, which the compiler
// must assume could alias them.
#define MOVE_SAMPLES(i, load, y, store)                                          \
  if (LANES == CHUNKS && count == TILE && !s->job.checked) {                     \
    const bool checked = false;                                                  \
    In held[CHUNK];                                                              \
    UNROLL for (int k = 0, i = lane; k < CHUNK; k++, i += LANES) held[k] = load; \
    UNROLL for (int k = 0, i = lane; k < CHUNK; k++, i += LANES) {               \
      const In y = held[k];                                                      \
      store;                                                                     \
    }                                                                            \
  } else {                                                                       \
    const bool checked = true;                                                   \
    EACH(i, count) {                                                             \
      const In y = load;                                                         \
      store;                                                                     \
    }                                                                            \
  }

STAGE_FOR(RESIDENT) {
  SHARED Group group;
  LOCAL Group *g = &group;
  OPEN_JOB;
  if ((i64)GROUP * TILE >= s->job.count) return;
  if (lane == 0) g->wild_here = false;
  if (lane == LANES - 1) g->ticket = draw_ticket(s);
  EACH(i, TABLES) g->tables[i] = AT(const f32, PARAMS.tables)[i];
  EACH(row, ORDER) g->before_job.values[row] = normal_value(s, row);
  BARRIER;
  const Ticket ticket = read_ticket(g->ticket);
  const i64 first = s->job.first + (i64)ticket.tile * TILE, remaining = s->job.count - (i64)ticket.tile * TILE;
  const int count = (int)MIN(remaining, TILE), chunks = CEIL_DIV(count, CHUNK);
  const bool last = remaining <= TILE;
  MOVE_SAMPLES(i, INPUT(first + i), x, g->samples[i] = x);
  EACH(i, chunks * CHUNK - count) g->samples[count + i] = typed(zero, In)();
  BARRIER;

  EACH(chunk, chunks) sum_chunk(g, chunk);
  for (int level = 0; level < LEVELS; level++) {
    BARRIER;
    EACH(j, chunks >> (level + 1)) {
      const int chunk = ((j + 1) << (level + 1)) - 1;
      set_node(g, chunk, jump(g, node_at(g, chunk), node_at(g, chunk - (1 << level)), level));
    }
  }
  // Posting waits only for the nodes within its own, or each tile would wait for the one before.
  const int within = ticket.tile & ~(ticket.tile + 1);
  look_back(s, g, ticket, within);
  BARRIER;
  if (lane == LANES - 1 && !last) post_node(s, g, ticket, within);
  look_back(s, g, ticket, ticket.tile - within);
  BARRIER;
  if (lane == 0) {
    bool wild = false;
    for (int k = 0; k < ORDER; k++) wild |= typed(is_wild, In)(g->before_job.values[k]);
    for (int bit = 0; bit < TILE_LEVELS; bit++) wild |= (ticket.tile >> bit & 1) && g->earlier[bit].wild;
    g->wild_before = wild;
    g->before_tile = to_tile(g, g->before_job, ticket.tile);
    if (wild || g->wild_here)
      filter_exactly(s, g, ticket, count, last);
    else if (last)
      hand_on(s, g, ticket.tile, count);
  }
  BARRIER;
  if (!g->wild_before && !g->wild_here) EACH(chunk, chunks) filter_chunk(g, chunk);
  BARRIER;
  MOVE_SAMPLES(i, g->samples[i], y, OUTPUT(first + i, y));
}
