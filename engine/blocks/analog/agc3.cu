DEVICE void agc3(State *state, f32 aim, f32 *y, i64 n, i64 opening, f32 attack, f32 decay, f32 most) {
  f32 rate = aim > state->gain || aim == 0 ? decay : attack;
  rate = n < opening ? aim > 0 : rate;
  f32 gain = state->gain * (1 - rate) + aim * rate;
  *y = state->gain = gain > most ? most : gain;
}
