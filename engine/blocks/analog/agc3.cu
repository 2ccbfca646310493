DEVICE void agc3(State *state, f32 aim, f32 *y, i64 n, i64 opening, f32 attack, f32 decay, f32 most) {
  f32 rate = aim > state->gain || aim == 0 ? decay : attack;
  rate = n < opening ? aim > 0 : rate;
  f32 gain = state->gain * (1 - rate) + aim * rate;
  *y = state->gain = gain > most ? most : gain;
}

// kernel: agc3_aim
// The gain that would bring group n to the reference, or 0 if there is none. The opening groups share theirs.
DEVICE f32 agc3_aim(INPUTS, i64 n, i64 group, i64 opening, f32 reference, f32 most) {
  f32 aim = reference / sqrtf(cnorm(X0(n * group)));
  if (n < opening) {
    f32 sum = 0;
    for (i64 i = 0; i < opening * group; i++) sum += sqrtf(cnorm(X0(i)));
    aim = reference * (opening * group / sum);
    aim = aim > most ? most : aim;
  }
  return aim <= LARGEST_FLOAT ? aim : 0;
}

// kernel: agc3_output
// The bound may have been lowered since the group began.
DEVICE cf32 agc3_output(INPUTS, i64 n, u64 group, f32 most) {
  f32 gain = X1((i64)(n / group));
  return cscale(X0(n), gain > most ? most : gain);
}
