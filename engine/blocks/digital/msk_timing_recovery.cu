// Moves the clock to the last time_est tag, once that lies before the next half symbol. A filter's place is its oldest input.
DEVICE void follow_tag(State *state, i64 n, i64 tagged_at, f32 time_est, f32 half_symbol) {
  if (state->tagged == 0) return;
  const f32 newest = (f32)(tagged_at - n + (DEPTH - 1));
  if (newest >= state->newest + half_symbol) return;
  state->mu = 0;
  state->newest = newest + step_by(&state->mu, time_est);
  state->omega = half_symbol;
  state->odd = state->tagged = 0;
}

// It interpolates twice for each symbol, and corrects the clock at the odd times.
DEVICE int msk_timing_recovery(State *state, In x, Out *y, INPUTS, i64 n, f32 most_behind, GLOBAL const f32 *bank, int steps,
                               f32 ahead, f32 half_symbol, f32 gain, f32 limit, i64 tagged_at, f32 time_est) {
  for (int slot = 0; slot < SLOTS; slot++) {
    for (int turn = 0; turn < 2 / OSPS; turn++) {
      follow_tag(state, n, tagged_at, time_est, half_symbol);
      if (!due(state, ahead, most_behind)) break;
      const cf32 now = filtered(s, n, state->newest, bank, (int)rintf(state->mu * steps));
      const cf32 square = cmul(now, now);
      const f32 product = dot_parts(square, recall(state->square, 0));
      f32 error = finite_or_zero(product - state->product), nudge = 0;
      remember(state->square, 1, square);
      state->product = product;
      if (state->odd != 0) {
        error = within(error, -3, 3);
        state->omega = half_symbol + within(state->omega + gain * gain / 4 * error - half_symbol, -limit, limit);
        state->omega = within(state->omega, -SLACK, 2 * half_symbol + SLACK);
        nudge = within(gain * error, -SLACK, SLACK);
      }
      state->mu += nudge;
      if (OSPS == 2 || state->odd == 0) hold_output(state, 0, now, error, state->mu, 0);
      state->odd = 1 - state->odd;
      state->newest += step_by(&state->mu, state->omega);
    }
    fill_slot(state, y, slot);
  }
  return state->tagged != 0 ? 0 : idle_steps(state, ahead);
}
