// Both detectors hold back the last `held` items. These begin with the highest so far, which may yet prove to be a peak.
// A step gives a note: 4 for each item that is held after it, plus 1 if the oldest that it lets go is a peak, or 2 if its
// own is. The step after the stream's end lets all go, and holds its own item, which does not exist.

// Returns 1 if the oldest item that was held has proved to be a peak.
DEVICE int follow_excursion(State *state, In x, f32 rise, f32 fall) {
  // `rest` is what a float drops of a large integer.
  const f32 level = (f32)x, rest = INTEGER ? (f32)((i64)x - (i64)level) : 0;
  int peak = 0;
  if (state->open != 0) {
    if (level > state->top || (level == state->top && rest > state->rest)) {
      state->top = level, state->rest = rest, state->held = 1;
      return 0;
    }
    if (level > state->mean * fall) {
      if (state->held > 0) state->held++;
      return 0;
    }
    peak = state->held > 0, state->open = 0, state->held = 0;
  }
  if (level > state->mean * rise) state->open = 1, state->top = level, state->rest = rest, state->held = 1;
  return peak;
}

DEVICE void peak_detector(State *state, In x, Out *y, i64 n, i64 end, f32 rise, f32 fall, f32 alpha, f32 horizon) {
  if (n >= end) {
    *y = 4;
    return;
  }
  const int peak = follow_excursion(state, x, rise, fall);
  if (state->held >= horizon) state->held = 0;
  state->mean = fmaf(1 - alpha, state->mean, alpha * (f32)x);
  *y = 4 * (int)state->held + peak;
}

// kernel: peak_detector2. The window has `left` items to go.
DEVICE void peak_detector2(State *state, In x, Out *y, i64 n, i64 end, f32 factor, f32 length, f32 alpha) {
  if (n >= end) {
    *y = 4 + (state->held > 0);
    return;
  }
  state->mean = fmaf(1 - alpha, state->mean, alpha * x);
  if (state->left > 0) {
    state->left--, state->held++;
    if (x > state->top) state->held = 1, state->top = x;
  } else if (x > state->mean * factor) {
    state->held = 1, state->top = x, state->left = length - 1;
  } else {
    *y = 0;
    return;
  }
  *y = state->left > 0 ? 4 * (int)state->held : state->held > 1 ? 1 : 2;
  if (state->left == 0) state->held = 0;
}

// kernel: decided_items. No item is dropped, so a note tells where those of its step go, and each lane has a run of steps.
#define RUN CEIL_DIV(TILE, LANES)

DEVICE i64 given_before(INPUTS, i64 step) { return step > 0 ? step - (INPUT(step - 1) >> 2) : 0; }

DEVICE void give(INPUTS, i64 first, int steps) {
  const i64 oldest = given_before(s, checked, first);
  const int count = (int)(given_before(s, checked, first + steps) - oldest);
  GLOBAL Out *y = AT(Out, s->job.out) + (oldest - given_before(s, checked, s->job.first));
#if MEANS
  INDEPENDENT for (int i = 0; i < count; i++) y[i] = INPUT1(oldest + i);
#else
  for (int i = 0; i < count; i++) y[i] = 0;
  for (i64 n = first; n < first + steps; n++) {
    if (INPUT(n) & 3) y[(INPUT(n) & 1 ? given_before(s, checked, n) : n) - oldest] = 1;
  }
#endif
}

STAGE {
  OPEN_TILE(first, count);
  const int steps = MIN(RUN, count - lane * RUN);
  if (steps > 0) {
    WITH_CHECKS(give(s, checked, first + lane * RUN, steps));
  }
  if (GROUP == 0 && lane == 0) {
    *AT(i64, s->job.state_out) = given_before(s, true, first + s->job.count) - given_before(s, true, first);
  }
}
