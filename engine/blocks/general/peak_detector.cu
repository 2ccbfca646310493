// Both detectors count the items that are `waiting` to be given. The last `held` of them begin with the highest so far,
// which may yet prove to be a peak. A step fills SLOTS slots with the oldest of the others. An empty slot is 0. Any other
// is 1, plus 2 for a peak, plus 4 for each item that has come since its own if it is wider than a byte.

// The peaks among the waiting items are a ring of HORIZON bits, 16 to a word.
DEVICE void mark_peak(State *state, u32 item) { state->peaks[item % HORIZON / 16] += (f32)(1 << item % 16); }

DEVICE int take_mark(State *state, u32 item) {
  const int word = (int)state->peaks[item % HORIZON / 16], bit = word & 1 << item % 16;
  if (bit) state->peaks[item % HORIZON / 16] = (f32)(word - bit);
  return bit != 0;
}

DEVICE void follow_excursion(State *state, In x, u32 item, f32 rise, f32 fall) {
  // `rest` is what a float drops of a large integer.
  const f32 level = (f32)x, rest = INTEGER ? (f32)((i64)x - (i64)level) : 0;
  if (state->open != 0) {
    if (level > state->top || (level == state->top && rest > state->rest)) {
      state->top = level, state->rest = rest, state->held = 1;
      return;
    }
    if (level > state->mean * fall) {
      if (state->held > 0) state->held = state->held < HORIZON - 1 ? state->held + 1 : 0;
      return;
    }
    if (state->held > 0) mark_peak(state, item - (int)state->held);
    state->open = 0, state->held = 0;
  }
  if (level > state->mean * rise) state->open = 1, state->top = level, state->rest = rest, state->held = 1;
}

DEVICE void peak_detector(State *state, In x, Out *y, i64 n, i64 end, f32 rise, f32 fall, f32 alpha) {
  int waiting = (int)state->waiting;
  if (n < end) {
    follow_excursion(state, x, (u32)n, rise, fall);
    state->mean = fmaf(1 - alpha, state->mean, alpha * (f32)x);
    if (waiting == 0 && state->held == 0) {
      UNROLL for (int slot = 0; slot < SLOTS; slot++) y[slot] = slot == 0;
      return;
    }
    waiting++;
  } else {
    state->held = 0;
  }
  const u32 oldest = (u32)MIN(n + 1, end) - waiting;
  const int count = MIN(waiting - (int)state->held, SLOTS);
  UNROLL for (int slot = 0; slot < SLOTS; slot++) y[slot] = slot < count ? 1 + 2 * take_mark(state, oldest + slot) : 0;
  state->waiting = (f32)(waiting - count);
}

// kernel: peak_detector2. The window has `left` items to go. `due` is the place of a peak among the waiting items, from 1.
DEVICE void follow_window(State *state, f32 x, f32 factor, f32 length) {
  if (state->left > 0) {
    state->left--, state->held++;
    if (x > state->top) state->held = 1, state->top = x;
  } else if (x > state->mean * factor) {
    state->held = 1, state->top = x, state->left = length - 1;
  }
}

DEVICE void peak_detector2(State *state, In x, Out *y, i64 n, i64 end, f32 factor, f32 length, f32 alpha) {
  if (n < end) {
    state->mean = fmaf(1 - alpha, state->mean, alpha * x);
    follow_window(state, x, factor, length);
    if (state->waiting == 0 && state->held == 0) {
      UNROLL for (int slot = 0; slot < SLOTS; slot++) y[slot] = slot == 0;
      return;
    }
    state->waiting++;
  } else {
    state->left = 0;
  }
  // The last peak is still due only if the window has just been shortened. This one then stays open for another item.
  if (state->left == 0 && state->held > 0) {
    if (state->due > 0) state->left = 1;
    else state->due = state->waiting - state->held + 1, state->held = 0;
  }
  UNROLL for (int slot = 0; slot < SLOTS; slot++) {
    y[slot] = 0;
    if (state->waiting == state->held) continue;
    const int age = (int)(n - MIN(n + 1, end)) + (int)state->waiting--;
    y[slot] = (Out)(1 + (sizeof(Out) > 1 ? 4 * age : 0));
    if (state->due > 0 && --state->due == 0) y[slot] += 2;
  }
}

// kernel: peak_in_slot
DEVICE u8 peak_in_slot(In slot) { return slot >> 1 & 1; }

// kernel: mean_in_slot
DEVICE f32 mean_in_slot(INPUTS, i64 n, i64 slots) { return X1(n / slots - (X0(n) >> 2)); }
