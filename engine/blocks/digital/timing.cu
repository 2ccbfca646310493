// Functions for the symbol timing loops, which step once for each input. state->newest is where the next output's filter
// ends, relative to the step's input. An output waits in state->row for state->hold steps, until its tags have arrived.

#define PARTS ((int)(sizeof(In) / sizeof(f32)))

// Clamps x. NaN gives `least`.
DEVICE f32 within(f32 x, f32 least, f32 most) { return x > least ? (x < most ? x : most) : least; }

// An error that is NaN or huge counts as 0, so that the loop coasts.
DEVICE f32 finite_or_zero(f32 error) { return fabsf(error) < 1e30f ? error : 0; }

DEVICE f32 dot_parts(cf32 a, cf32 b) { return PARTS == 1 ? a.re * b.re : a.re * b.re + a.im * b.im; }

// A history is an array of complex numbers, the latest first.
DEVICE cf32 recall(const f32 *history, int age) { return cf(history[2 * age], history[2 * age + 1]); }

DEVICE void remember(f32 *history, const int count, cf32 latest) {
  UNROLL for (int i = 2 * count - 1; i >= 2; i--) history[i] = history[i - 2];
  history[0] = latest.re, history[1] = latest.im;
}

// So that a lane loads them in few instructions.
typedef struct ALIGNED(16) {
  f32 tap[AT_ONCE];
} Taps;

DEVICE cf32 weighted_sum(INPUTS, i64 oldest, GLOBAL const f32 *taps) {
  In sums[AT_ONCE];
  UNROLL for (int j = 0; j < AT_ONCE; j++) sums[j] = typed(zero, In)();
  for (int k = 0; k < DEPTH; k += AT_ONCE) {
    const Taps some = *(GLOBAL const Taps *)(taps + k);
    UNROLL for (int j = 0; j < AT_ONCE; j++) sums[j] = typed2(mac, In, f32)(sums[j], INPUT(oldest + k + j), some.tap[j]);
  }
  UNROLL for (int gap = AT_ONCE / 2; gap > 0; gap /= 2) {
    UNROLL for (int j = 0; j < gap; j++) sums[j] = typed(add, In)(sums[j], sums[j + gap]);
  }
  return typed2(cast, cf32, In)(sums[0]);
}

// Applies an arm of a bank to the inputs up to n + newest.
DEVICE cf32 filtered(const Stage *s, i64 n, f32 newest, GLOBAL const f32 *bank, int arm) {
  const i64 oldest = n + (int)MIN(newest, 0) - (DEPTH - 1);
  bank += arm * DEPTH;
  return oldest < 0 ? weighted_sum(s, true, oldest, bank) : weighted_sum(s, false, oldest, bank);
}

// Whether the next filter's inputs, and `more` after them, have arrived. A loop that has fallen too far behind skips inputs.
DEVICE bool due(State *state, f32 more, f32 most_behind) {
  if (state->newest + more > 0 || state->held != 0) return false;
  state->newest = MAX(state->newest, -most_behind);
  return true;
}

// Adds a step to mu. Returns the whole inputs passed, and leaves the fraction in mu.
DEVICE f32 step_by(f32 *mu, f32 step) {
  const f32 sum = *mu + step, whole = floorf(sum);
  *mu = sum - whole;
  return whole;
}

DEVICE void hold_output(State *state, f32 steps, cf32 y, f32 second, f32 third, f32 fourth) {
  const f32 row[] = {y.re, y.im, 0, second, third, fourth};
  UNROLL for (int j = 0; j < COLUMNS; j++) state->row[j] = row[j < PARTS ? j : j + 2 - PARTS];
  state->held = 1, state->hold = steps;
}

DEVICE void fill_slot(State *state, f32 *y, int slot) {
  const bool ready = state->held != 0 && state->hold <= 0;
  UNROLL for (int j = 0; j < COLUMNS; j++) y[slot * COLUMNS + j] = j == PARTS ? ready : state->row[j];
  if (ready) state->held = state->hold = 0;
  if (slot == SLOTS - 1) state->newest--, state->hold -= state->held;
}

DEVICE void coast(State *state, f32 *y) {
  for (int slot = 0; slot < SLOTS; slot++) fill_slot(state, y, slot);
}

// Returns how many steps will pass before the next filter is due, with `more` inputs after it.
DEVICE int idle_steps(const State *state, f32 more) { return (int)within(state->newest + more, 0, 1 << 24); }
