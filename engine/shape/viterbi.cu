// Frames are cut into windows of at most TILE bits. A group decodes those that begin in its tile, each with MARGIN
// steps on either side. The cuts depend on the frame alone, so any chunking gives the same bits.

#define RUNS CEIL_DIV(TILE + 2 * MARGIN, RUN)
// What a path costs that starts in another state than the one given: a step with both symbols surely wrong.
#define HANDICAP (4 * 255 << 16)

// Reads `count` steps from `step` on, of a frame of `whole` steps that starts at input `origin`.
DEVICE void load(const Stage *s, LOCAL u32 *pairs, i64 origin, int whole, int step, int count, bool checked) {
  for (int done = 0, part; done < count; done += part) {
    const int at = CIRCULAR ? ((step + done) % whole + whole) % whole : step;
    const i64 n = origin + 2 * at;
    part = CIRCULAR ? MIN(count - done, whole - at) : count;
#ifdef ON_CPU
    // The steps before the decoder vectorise best over consecutive symbols.
    u8 symbols[2 * RUNS * RUN];
    EACH(i, 2 * part) symbols[i] = INPUT(n + i);
    EACH(t, part) pairs[done + t] = paired(weight(symbols[2 * t]), weight(symbols[2 * t + 1]));
#else
    EACH(t, part) pairs[done + t] = paired(weight(INPUT(n + 2 * t)), weight(INPUT(n + 2 * t + 1)));
#endif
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
    // The frame has `bits` outputs from `base` on, in windows of `size`, and `whole` steps from input `origin` on.
#if IN_PACKETS
    const Params p = PARAMS;
    GLOBAL const i64 *row = (GLOBAL const i64 *)epoch_at(AT(const u8, p.packets), 8 * (int)p.row_words, (int)p.packet_count, n);
    const i64 base = row[0], origin = row[2];
    const int bits = (int)row[1], size = CEIL_DIV(bits, CEIL_DIV(bits, TILE)), whole = (int)row[3] / 2;
#else
    const Params p = PARAMS_AT(n);
    const int bits = (int)p.bits, size = (int)p.window;
    const i64 base = n / bits * bits, origin = n / bits * p.stride;
    const int whole = (int)MIN(p.symbols, p.limit - origin) / 2;
#endif
    const int lo = (int)(n - base) / size * size, hi = MIN(lo + size, bits), from = (int)(n - base);
    n = base + hi;
    if (from > lo && GROUP > 0) continue;

    const int before = CIRCULAR ? MARGIN : p.start < 0 ? (int)MIN(origin / 2, MARGIN) : 0;
    const int start = MAX(lo - MARGIN, -before), stop = MIN(hi + MARGIN - MEMORY, whole + (CIRCULAR ? MARGIN : 0));
    // MEMORY steps without weight lead from the best state to state 0.
    const bool begins = p.start >= 0 && start == 0, ends = p.end >= 0 && stop == whole;
    const int known = stop - start, steps = known + (ends ? 0 : MEMORY), runs = CEIL_DIV(steps, RUN);
    WITH_CHECKS(load(s, pairs, origin, whole, start, known, checked));
    EACH(t, runs * RUN - known) pairs[known + t] = 0;
    EACH(state, STATES) paths[state] = begins && state != p.start ? HANDICAP : 0;
    BARRIER;

    for (int run = 0; run < runs; run++) {
      LOCAL const i32 *now = advance(paths, pairs + run * RUN, MIN(steps - run * RUN, RUN), signs);
      EACH(state, STATES) left[run][state] = (unsigned short)now[state];
    }
    BARRIER;
    if (lane == 0) {
      u32 state = ends ? (u32)p.end : 0;
      for (int run = runs - 1; run >= 0; run--) {
        left[run][0] = left[run][state];
        state = (left[run][0] | state << MIN(steps - run * RUN, RUN)) % STATES;
      }
    }
    BARRIER;

    const int wanted = (int)MIN(hi, s->job.first + s->job.count - base) - from;
    const u32 leaves = from - start + MEMORY;  // the step at which the first bit leaves the register
    WITH_CHECKS(EACH(i, wanted) OUTPUT(base + from + i, (u8)(left[(leaves + i) / RUN][0] >> (leaves + i) % RUN & 1)));
    BARRIER;
  }
}
