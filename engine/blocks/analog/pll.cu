DEVICE void pll(State *state, f32 angle, f32 *y, Control loop) {
  *y = state->SHOWN;
  f32 error = angle - state->phase, turns = error > PI ? 1 : error < -PI ? -1 : 0;
  advance(state, loop, error - turns * TURN_HIGH - turns * TURN_LOW);
}
