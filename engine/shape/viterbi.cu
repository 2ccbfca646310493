// kernel: viterbi_windows
// Frames are cut into windows of at most WINDOW bits. A group decodes those that begin in its tile, each with MARGIN
// steps on either side. The cuts depend on the frame alone, so any chunking gives the same bits.

#define MOST_STEPS (WINDOW + 2 * MARGIN)
// What a path costs that starts in another state than the one given: a step with both symbols surely wrong.
#define HANDICAP (4 * 255)

typedef struct {
  // It decodes `known` steps from step `start` on, of a frame of `whole` steps that starts at input `origin`.
  i64 origin;
  int whole, start, known;
  // The states before and after those steps, or −1 if unknown.
  int first_state, last_state;
  // It gives `wanted` bits from output `out` on. The first leaves the register at its step `leaves`.
  i64 out;
  int wanted, leaves;
} Window;

// Returns the window that has output *next, and moves that on to the following one. None of its bits are wanted if it is
// an earlier group's.
DEVICE Window next_window(const Stage *s, i64 *next, bool first_group) {
  const i64 n = *next;
  // The frame has `bits` outputs from `base` on, in windows of `size`.
#if IN_PACKETS
  const Params p = PARAMS;
  GLOBAL const i64 *row = (GLOBAL const i64 *)epoch_at(AT(const u8, p.packets), 8 * (int)p.row_words, (int)p.packet_count, n);
  const i64 base = row[0], origin = row[2];
  const int bits = (int)row[1], size = CEIL_DIV(bits, CEIL_DIV(bits, WINDOW)), whole = (int)row[3] / 2;
#else
  const Params p = PARAMS_AT(n);
  const int bits = (int)p.bits, size = (int)p.window;
  const i64 base = n / bits * bits, origin = n / bits * p.stride;
  const int whole = (int)MIN(p.symbols, p.limit - origin) / 2;
#endif
  const int from = (int)(n - base), lo = from / size * size, hi = MIN(lo + size, bits);
  const int before = CIRCULAR ? MARGIN : p.start < 0 ? (int)MIN(origin / 2, MARGIN) : 0;
  const int start = MAX(lo - MARGIN, -before), stop = MIN(hi + MARGIN - MEMORY, whole + (CIRCULAR ? MARGIN : 0));
  const int wanted = from > lo && !first_group ? 0 : (int)MIN(hi, s->job.first + s->job.count - base) - from;
  const Window w = {
      origin, whole, start, stop - start, start == 0 ? (int)p.start : -1, stop == whole ? (int)p.end : -1, n, wanted, from - start + MEMORY,
  };
  *next = base + hi;
  return w;
}

// kernel: viterbi
// One lane decodes a window at a time, with the states side by side in its vectors.
#if LANES == 1

#define RUNS CEIL_DIV(MOST_STEPS, RUN)

// Reads `count` steps from `step` on, of a frame of `whole` steps that starts at input `origin`.
DEVICE void load(const Stage *s, LOCAL u32 *pairs, i64 origin, int whole, int step, int count, bool checked) {
  for (int done = 0, part; done < count; done += part) {
    const int at = CIRCULAR ? ((step + done) % whole + whole) % whole : step;
    const i64 n = origin + 2 * at;
    part = CIRCULAR ? MIN(count - done, whole - at) : count;
    // The steps before the decoder vectorise best over consecutive symbols.
    u8 symbols[2 * RUNS * RUN];
    EACH(i, 2 * part) symbols[i] = INPUT(n + i);
    EACH(t, part) pairs[done + t] = paired(weight(symbols[2 * t]), weight(symbols[2 * t + 1]));
  }
}

FULL_WIDTH STAGE {
  SHARED i32 paths[2 * STATES] ALIGNED(16);
  SHARED u32 pairs[RUNS * RUN] ALIGNED(16);
  SHARED unsigned short left[RUNS][STATES];
  OPEN_TILE(first, count);
  u32 signs[LANE_BUTTERFLIES];
  load_signs(signs, AT(const u32, PARAMS.signs));

  for (i64 n = first; n < first + count;) {
    const Window w = next_window(s, &n, GROUP == 0);
    if (w.wanted == 0) continue;
    // MEMORY steps without weight lead from the best state to state 0.
    const int steps = w.known + (w.last_state < 0 ? MEMORY : 0), runs = CEIL_DIV(steps, RUN);
    WITH_CHECKS(load(s, pairs, w.origin, w.whole, w.start, w.known, checked));
    EACH(t, runs * RUN - w.known) pairs[w.known + t] = 0;
    EACH(state, STATES) paths[state] = w.first_state >= 0 && state != w.first_state ? HANDICAP << 16 : 0;

    for (int run = 0; run < runs; run++) {
      LOCAL const i32 *now = advance(paths, pairs + run * RUN, MIN(steps - run * RUN, RUN), signs);
      EACH(state, STATES) left[run][state] = (unsigned short)now[state];
    }
    u32 state = MAX(w.last_state, 0);
    for (int run = runs - 1; run >= 0; run--) {
      left[run][0] = left[run][state];
      state = (left[run][0] | state << MIN(steps - run * RUN, RUN)) % STATES;
    }
    const u32 leaves = w.leaves;
    WITH_CHECKS(EACH(i, w.wanted) OUTPUT(w.out + i, (u8)(left[(leaves + i) / RUN][0] >> (leaves + i) % RUN & 1)));
  }
}

#endif
