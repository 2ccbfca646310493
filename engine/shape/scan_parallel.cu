// A linear recurrence as a parallel scan.
//
// A tile is CHUNKS chunks of CHUNK samples. Each lane runs its chunk from a zero state. By linearity, the true state
// after a chunk is that result plus the state before it, carried across by a power of the transition matrix, and a
// scan finds all of those at once. Each lane then runs its chunk again, from its true state.
//
// Tiles are joined in the same way. If a job has several, pass 0 leaves the state after each in scratch memory, and
// pass 1 scans those before it computes the outputs.

typedef union {
  State values[ORDER];
  Part parts[PARTS];
} Carry;

// Adds to a state an earlier one, carried across 2^level chunks. Zeros are skipped: an unstable filter's jumps
// overflow, and must leave silence silent.
DEVICE void carry(LOCAL Carry *later, LOCAL const Carry *earlier, GLOBAL const Part *jumps, int level) {
  GLOBAL const Part *entry = jumps + level * (2 * PARTS * PARTS);
  for (int row = 0; row < PARTS; row++) {
    Part sum = later->parts[row], error = 0;
    for (int column = 0; column < PARTS; column++, entry += 2) {
      Part x = earlier->parts[column];
      if (x == 0) continue;
#ifdef COMPENSATED
      // FMA keeps the compiler from merging the product into the sum.
      Part product = FMA(entry[0], x, (Part)0), total = sum + product, added = total - sum;
      error += FMA(entry[0], x, -product) + entry[1] * x + ((sum - (total - added)) + (product - added));
      sum = total;
#else
      sum += entry[0] * x;
#endif
    }
    later->parts[row] = sum + error;
  }
}

// Brent and Kung's scan, in place, over states that lie 2^level chunks apart.
DEVICE void scan(LOCAL Carry *states, int count, GLOBAL const Part *jumps, int level) {
  int gap = 1;
  BARRIER;
  for (; gap < count; gap *= 2, level++) {
    EACH(j, count / (2 * gap)) carry(states + (2 * j + 2) * gap - 1, states + (2 * j + 1) * gap - 1, jumps, level);
    BARRIER;
  }
  for (gap /= 2, level--; gap >= 1; gap /= 2, level--) {
    EACH(j, (count - gap) / (2 * gap)) carry(states + (2 * j + 3) * gap - 1, states + (2 * j + 2) * gap - 1, jumps, level);
    BARRIER;
  }
}

STAGE {
  SHARED In tile[TILE];
  SHARED Carry states[CHUNKS];
  OPEN_TILE(first, count);
  bool last = first + count == s->job.first + s->job.count, finishing = pass == s->job.passes - 1;
  if (last && !finishing) return;
  GLOBAL const Part *jumps = AT(const Part, PARAMS.jumps);
  GLOBAL Carry *after_tile = AT(Carry, s->job.scratch);
  Tap taps[TAPS];
  for (int k = 0; k < TAPS; k++) taps[k] = AT(const Tap, PARAMS.taps)[k];
  int chunks = CEIL_DIV(count, CHUNK);

  Carry zero, before;
  for (int k = 0; k < PARTS; k++) zero.parts[k] = 0;
  before = zero;
  if (GROUP == 0) {
    before = *AT(const Carry, s->job.state_in);
  } else if (finishing) {
    EACH(earlier, GROUP) states[earlier] = after_tile[earlier];
    scan(states, GROUP, jumps, LEVELS);
    before = states[GROUP - 1];
  }

  CAREFULLY(EACH(i, count) tile[i] = INPUT(first + i));
  BARRIER;
  EACH(chunk, chunks) {
    Carry state = chunk == 0 ? before : zero;
    for (int i = chunk * CHUNK; i < MIN((chunk + 1) * CHUNK, count); i++) STEP(tile[i], state.values, taps);
    states[chunk] = state;
  }
  scan(states, chunks, jumps, 0);
  if (!finishing) {
    if (lane == 0) after_tile[GROUP] = states[CHUNKS - 1];
    return;
  }

  EACH(chunk, chunks) {
    Carry state = before;
    if (chunk > 0) state = states[chunk - 1];
    for (int i = chunk * CHUNK; i < MIN((chunk + 1) * CHUNK, count); i++) tile[i] = STEP(tile[i], state.values, taps);
    if (last && chunk == chunks - 1) *AT(Carry, s->job.state_out) = state;
  }
  BARRIER;
  CAREFULLY(EACH(i, count) OUTPUT(first + i, tile[i]));
}
