// A symbol has BEATS interpolations, counted by state->beat. Some feed the detector, and some are outputs.

// The next interpolation begins a symbol, and the detector starts afresh.
DEVICE void resynchronise(State *state, f32 period, f32 average) {
  UNROLL for (int i = 0; i < 2 * HISTORY; i++) state->past[i] = 0;
  UNROLL for (int i = 0; i < 2 * DECISIONS; i++) state->decided[i] = 0;
  state->beat = state->error = 0, state->period = period, state->average = average;
}

DEVICE int symbol_sync(State *state, In x, Out *y, INPUTS, i64 n, f32 most_behind, GLOBAL const f32 *taps,
                       GLOBAL const f32 *slopes, const int arms, GLOBAL const f32 *slicer, f32 ahead, const int centre,
                       f32 alpha, f32 beta, f32 shortest, f32 longest, i64 tagged_at, f32 time_est, f32 clock_est) {
  const int per_input = BEATS / INPUTS_PER_SYMBOL, per_output = BEATS / OSPS;
  for (int slot = 0; slot < SLOTS; slot++) {
    for (int tries = 0; tries < per_output && due(state, ahead, most_behind); tries++) {
      const int beat = (int)state->beat, arm = (int)rintf(state->mu * arms);
      const bool detects = beat % per_input == 0;
      bool is_output = beat % per_output == 0;
      const cf32 now = detects || is_output ? filtered(s, n, state->newest, taps, arm) : cf(0, 0);
      if (detects) remember(state->past, HISTORY, now);
      if (detects && SLICES) remember(state->decided, DECISIONS, decided_point(slicer, now));

      if (beat == 0) {
        cf32 other = SLOPES ? filtered(s, n, state->newest, slopes, arm) : cf(0, 0);
        if (DETECTOR == TED_EARLY_LATE) {
          f32 mu = state->mu;
          const f32 later = state->newest + step_by(&mu, per_input * (state->period / BEATS));
          other = filtered(s, n, MAX(later, -most_behind), taps, (int)rintf(mu * arms));
        }
        state->error = timing_error(state, other);
        state->average = within(state->average + beta * state->error, shortest, longest);
        const f32 period = state->average + alpha * state->error;
        state->period = within(period > 0 ? period : state->average, 0, 2 * longest + SLACK);
      }

      f32 mu = state->mu, passed = step_by(&mu, state->period / BEATS), to_next_output = state->period / OSPS;
      state->beat = (beat + 1) % BEATS;
      // The time that a tag gives may lie before the next interpolation.
      const f32 to_tag = (f32)(tagged_at - n + centre) - state->newest, to_time = to_tag - (time_est < 0);
      if (to_time >= 1 && to_time <= passed) {
        resynchronise(state, to_tag + 1 + time_est - mu, clock_est);
        mu = state->mu, passed = step_by(&mu, state->period), to_next_output = state->period;
        is_output = per_output == 1;
      }
      // An output takes the tags up to half way to the next.
      const f32 hold = state->newest + ahead + floorf(state->mu + to_next_output / 2 + 0.5f);
      if (is_output) hold_output(state, hold, now, state->error, state->period, state->average);
      state->mu = mu, state->newest += passed;
    }
    fill_slot(state, y, slot);
  }
  return idle_steps(state, ahead);
}

// kernel: timing_error
// state->past holds the detector's inputs, and state->decided the constellation points nearest to them.

DEVICE cf32 squared(const State *state, int age) { return cmul(recall(state->past, age), recall(state->past, age)); }

// How well the squares of two inputs agree in phase.
DEVICE f32 agreement(const State *state, int age, int older) { return dot_parts(squared(state, age), squared(state, older)); }

DEVICE f32 signed_as(f32 x, f32 sign) { return sign < 0 ? -x : x; }

// `other` is the slope at the latest input, or for the early-late detector the late sample.
DEVICE f32 timing_error(const State *state, cf32 other) {
  const cf32 x0 = recall(state->past, 0), x1 = recall(state->past, 1), x2 = recall(state->past, 2);
  const cf32 d0 = recall(state->decided, 0), d1 = recall(state->decided, 1), d2 = recall(state->decided, 2);
  switch (DETECTOR) {
    case TED_MUELLER_AND_MULLER: return finite_or_zero(dot_parts(d1, x0) - dot_parts(d0, x1));
    case TED_MOD_MUELLER_AND_MULLER:
      return within(finite_or_zero(dot_parts(sub_cf32(x0, x2), d1) - dot_parts(sub_cf32(d0, d2), x1)) * PARTS / 2, -1, 1);
    case TED_ZERO_CROSSING: return finite_or_zero(dot_parts(sub_cf32(d2, d0), x1));
    case TED_GARDNER: return finite_or_zero(dot_parts(sub_cf32(x2, x0), x1));
    case TED_EARLY_LATE: return finite_or_zero(dot_parts(sub_cf32(other, x1), x0));
    case TED_DANDREA_AND_MENGALI_GEN_MSK: return within(finite_or_zero(agreement(state, 1, 5) - agreement(state, 3, 7)), -3, 3);
    case TED_MENGALI_AND_DANDREA_GMSK: return within(finite_or_zero(agreement(state, 1, 3) - agreement(state, 0, 2)), -3, 3);
    case TED_SIGNAL_TIMES_SLOPE_ML: return finite_or_zero(dot_parts(x0, other) / PARTS);
    default: return finite_or_zero((signed_as(other.re, x0.re) + signed_as(other.im, x0.im)) / PARTS);
  }
}
