DEVICE void pll(State *state, f32 angle, f32 *y, Control loop) {
  *y = state->SHOWN;
  f32 error = angle - state->phase, turns = error > PI ? 1 : error < -PI ? -1 : 0;
  advance(state, loop, error - turns * TURN_HIGH - turns * TURN_LOW);
}

// kernel: in_phase. A sample that is not finite counts as 0, or it would stay in the average for ever.
DEVICE f32 in_phase(cf32 y) { return fabsf(y.re) <= LARGEST_FLOAT ? y.re : 0; }

// kernel: lock_squelch
DEVICE cf32 lock_squelch(cf32 y, f32 level, f32 threshold, bool enabled) {
  bool open = !enabled | (fabsf(level) > threshold);
  return cf(open ? y.re : 0, open ? y.im : 0);
}
