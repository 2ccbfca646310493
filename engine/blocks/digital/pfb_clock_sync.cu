// state->index counts the outputs within a symbol. They lie one input apart, and state->newest belongs to the next.
DEVICE int pfb_clock_sync(State *state, In x, Out *y, INPUTS, i64 n, f32 most_behind, GLOBAL const f32 *taps,
                          GLOBAL const f32 *slopes, const int arms, const int sps, const int osps, f32 whole_rate, f32 alpha,
                          f32 beta, f32 most_rate, i64 tagged_at, f32 time_est) {
  // A symbol waits for the tags on the inputs of the next three.
  const f32 ahead = 3 * sps - 1;
  for (int slot = 0; slot < SLOTS; slot++) {
    if (due(state, ahead, most_behind)) {
      if (state->tagged != 0 && state->index == 0) {
        const f32 into = (f32)(tagged_at - n) - state->newest - 2 * sps;
        if (into < sps) state->phase = arms * (time_est + into), state->tagged = 0;
      }
      const f32 furthest = arms * (f32)(sps + SLACK), phase = within(state->phase, -furthest, furthest);
      const int whole = (int)floorf(phase), wraps = (whole - (whole < 0 ? arms - 1 : 0)) / arms, arm = whole - wraps * arms;
      state->newest += wraps;
      state->phase = phase - wraps * arms + whole_rate + state->rate;

      const cf32 now = filtered(s, n, state->newest, taps, arm);
      hold_output(state, state->newest + ahead + 1, now, state->error, state->rate, state->phase);
      if (state->index == 0) remember(state->symbol, 1, now);
      state->index++, state->newest++;

      if (state->index == osps) {
        const cf32 slope = filtered(s, n, state->newest - osps, slopes, arm);
        state->error = finite_or_zero(dot_parts(recall(state->symbol, 0), slope) / PARTS);
        for (int i = 0; i < sps; i++) {
          state->rate += beta * state->error;
          state->phase = state->phase + state->rate + alpha * state->error;
        }
        state->rate = within(state->rate, -most_rate, most_rate);
        state->index = 0, state->newest += sps - osps;
      }
    }
    fill_slot(state, y, slot);
  }
  return idle_steps(state, ahead);
}
