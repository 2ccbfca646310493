// A team of 8 lanes decodes a window, with the words of trellis.cu for 8 states in each lane's registers. Word j of member m
// starts as state 8m + j. Each step rotates that number to the right, so three steps need no other lane's words. Then the
// team transposes them.
// TAPS0 and TAPS1 are Trellis.taps.
#if LANES > 1

#define TEAM 8
#define TEAMS (LANES / TEAM)
// A row of shared memory first holds the weights of a run of ROW_STEPS steps, and then its 64 decisions of 16 bits.
#define ROW_STEPS 15
#define ROWS (CEIL_DIV(MOST_STEPS, ROW_STEPS * ROWS_AT_ONCE) * ROWS_AT_ONCE)
#define DECISIONS ((1 << ROW_STEPS) - 1)
// Weights come in pairs whose sum is even, so costs stay clear of the decisions.
#define UNIT (1 << (ROW_STEPS - 1))
// Two symbols of this weight outweigh any difference between the states' costs, and a run of them does not overflow.
#define CERTAIN 2048

typedef struct ALIGNED(16) {
  i32 word[4];
} Quad;
typedef Quad Row[TEAM];

DEVICE int parity(u32 bits) { return 0x6996 >> (bits ^ bits >> 4) % 16 & 1; }
DEVICE u32 rotated_by(u32 state, int steps) { return (state | state << MEMORY) >> steps & (STATES - 1); }

// A member loads two steps of each row, whose last is spare. It issues many loads before it uses the first.
DEVICE void load_rows(INPUTS, LOCAL Row *rows, const Window *w, int member) {
  for (int run = 0; run * ROW_STEPS < w->known; run += ROWS_AT_ONCE) {
    Quad quads[ROWS_AT_ONCE];
    UNROLL for (int i = 0; i < ROWS_AT_ONCE; i++) {
      UNROLL for (int t = 0; t < 2; t++) {
        const int step = w->start + MIN((run + i) * ROW_STEPS + 2 * member + t, w->known - 1);
        const i64 n = w->origin + 2 * (i64)(CIRCULAR ? (step % w->whole + w->whole) % w->whole : step);
        quads[i].word[2 * t] = UNIT * weight(INPUT(n)), quads[i].word[2 * t + 1] = UNIT * weight(INPUT(n + 1));
      }
    }
    UNROLL for (int i = 0; i < ROWS_AT_ONCE; i++) rows[run + i][member] = quads[i];
  }
}

// Follows the known steps with others that lead to state 0: from the last state if that is given, or else from the best.
DEVICE void pad_rows(LOCAL Row *rows, const Window *w, int member, int runs) {
  const i32 zero = w->last_state < 0 ? 0 : -CERTAIN * UNIT;
  for (u32 step = w->known + member; step < runs * ROW_STEPS; step += TEAM) {
    const u32 state = (u32)w->last_state >> MIN(step - w->known, MEMORY) | STATES, t = step % ROW_STEPS;
    LOCAL i32 *pair = rows[step / ROW_STEPS][t / 2].word + t % 2 * 2;
    pair[0] = parity(state & TAPS0) ? -zero : zero, pair[1] = parity(state & TAPS1) ? -zero : zero;
  }
}

// Takes step k of three, given the step's weights times the signs of the member's word 0.
DEVICE void butterflies(i32 *words, const int k, i32 first, i32 second) {
  UNROLL for (int j = 0; j < 8; j++) {
    if (j >> k & 1) continue;
    const int flips_first = parity(rotated_by(j, k) & TAPS0), flips_second = parity(rotated_by(j, k) & TAPS1);
    const i32 even = words[j], odd = words[j + (1 << k)], branch = flips_first == flips_second ? first + second : first - second;
    words[j + (flips_first << k)] = MIN(even + branch, odd - branch);
    words[j + (!flips_first << k)] = MIN(odd + branch, even - branch);
  }
}

// Member m's next words lie in quads m and m + TEAM + 1, so that neither writing nor reading has a conflict of banks.
DEVICE void transpose(i32 *words, LOCAL Quad *exchange, int member) {
  BARRIER;
  UNROLL for (int j = 0; j < 8; j++) exchange[member / 4 * (TEAM + 1) + j].word[member % 4] = words[j];
  BARRIER;
  const Quad low = exchange[member], high = exchange[member + TEAM + 1];
  UNROLL for (int j = 0; j < 4; j++) words[j] = low.word[j], words[4 + j] = high.word[j];
}

// Takes a run of steps, and puts their decisions in the place of their weights.
DEVICE void take_run(i32 *words, LOCAL Quad *row, LOCAL Quad *exchange, int member, const i32 *signs) {
  Quad weights[TEAM];
  UNROLL for (int i = 0; i < TEAM; i++) weights[i] = row[i];
  UNROLL for (int t = 0; t < ROW_STEPS; t++) {
    // The bits that leave the register in the next MEMORY steps are the state's own, so the words take them all at once.
    if (t % MEMORY == 0) {
      UNROLL for (int j = 0; j < 8; j++) words[j] += (8 * member << t & DECISIONS) + (j << t);
    }
    const int k = t % 3;
    butterflies(words, k, signs[2 * k] * weights[t / 2].word[t % 2 * 2], signs[2 * k + 1] * weights[t / 2].word[t % 2 * 2 + 1]);
    if (k == 2) transpose(words, exchange, member);
  }
  Quad decisions;
  UNROLL for (int j = 0; j < 4; j++) decisions.word[j] = (words[2 * j] & 0xffff) | (u32)words[2 * j + 1] << 16;
  row[member] = decisions;
  const i32 floor = exchange[0].word[0] & ~DECISIONS;
  UNROLL for (int j = 0; j < 8; j++) words[j] = (words[j] & ~DECISIONS) - floor;
}

// Leaves the decisions of the path that ends in state 0 at the start of each row.
DEVICE void trace_back(LOCAL Row *rows, int runs) {
  for (u32 run = runs, state = 0; run-- > 0;) {
    const u32 decisions = (u32)rows[run][state / 8].word[state / 2 % 4] >> state % 2 * 16;
    rows[run][0].word[0] = decisions, state = decisions % STATES;
  }
}

STAGE {
  // The padding puts the teams in different banks.
  SHARED Quad all_rows[TEAMS][ROWS * TEAM + 1], exchanges[TEAMS][2 * TEAM + 2];
  OPEN_TILE(first, count);
  const int team = (u32)lane / TEAM, member = (u32)lane % TEAM;
  LOCAL Row *rows = (LOCAL Row *)all_rows[team];
  i32 signs[6];
  UNROLL for (int k = 0; k < 3; k++) {
    const i32 both = AT(const i32, PARAMS.signs)[rotated_by(8 * member, k) / 2];
    signs[2 * k] = (i16)both, signs[2 * k + 1] = (both + 0x8000) >> 16;
  }

  for (i64 n = first; n < first + count;) {
    // The teams take the next windows, and all go on for as long as the longest.
    Window own = {0};
    int runs = 0;
    for (int taken = 0; taken < TEAMS && n < first + count;) {
      const Window w = next_window(s, &n, GROUP == 0);
      if (w.wanted == 0) continue;
      if (taken++ == team) own = w;
      runs = MAX(runs, CEIL_DIV(w.known + MEMORY, ROW_STEPS));
    }
    WITH_CHECKS(load_rows(s, checked, rows, &own, member));
    BARRIER;
    pad_rows(rows, &own, member, runs);
    i32 words[8];
    UNROLL for (int j = 0; j < 8; j++) words[j] = own.first_state >= 0 && 8 * member + j != own.first_state ? HANDICAP * UNIT : 0;
    BARRIER;
    for (int run = 0; run < runs; run++) take_run(words, rows[run], exchanges[team], member, signs);
    BARRIER;
    if (member == 0) trace_back(rows, runs);
    BARRIER;
    WITH_CHECKS(for (int i = member; i < own.wanted; i += TEAM) {
      const u32 step = own.leaves + i;
      OUTPUT(own.out + i, (u8)(rows[step / ROW_STEPS][0].word[0] >> step % ROW_STEPS & 1));
    });
    BARRIER;
  }
}

#endif
