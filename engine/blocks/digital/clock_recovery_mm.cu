// Stock decides between 0 and 1 for each part of a complex sample, and between -1 and 1 for a real one.
DEVICE cf32 sliced(cf32 z) { return PARTS == 2 ? cf(z.re > 0, z.im > 0) : cf(z.re < 0 ? -1 : 1, 0); }

DEVICE f32 mm_error(cf32 now, cf32 last, cf32 before) {
  if (PARTS == 1) return finite_or_zero(dot_parts(sliced(last), now) - dot_parts(sliced(now), last));
  return within(finite_or_zero(dot_parts(sub_cf32(now, before), sliced(last)) - dot_parts(sub_cf32(sliced(now), sliced(before)), last)), -1, 1);
}

DEVICE int clock_recovery_mm(State *state, In x, Out *y, INPUTS, i64 n, f32 most_behind, GLOBAL const f32 *bank, int steps,
                             f32 ahead, f32 nominal, f32 limit, f32 gain_omega, f32 gain_mu) {
  for (int slot = 0; slot < SLOTS; slot++) {
    if (due(state, ahead, most_behind)) {
      const cf32 now = filtered(s, n, state->newest, bank, (int)rintf(state->mu * steps));
      const f32 error = mm_error(now, recall(state->past, 0), recall(state->past, 1));
      remember(state->past, 2, now);
      state->omega = nominal + within(state->omega + gain_omega * error - nominal, -limit, limit);
      state->mu += state->omega;
      state->newest += step_by(&state->mu, within(gain_mu * error, -SLACK - nominal, SLACK + nominal));
      hold_output(state, 0, now, error, 0, 0);
    }
    fill_slot(state, y, slot);
  }
  return idle_steps(state, ahead);
}
