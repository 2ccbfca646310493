// The transposed direct form II. Its state holds the past inputs too, so a chunk that starts from zero is a true
// response of the filter, and stays as small as its output.
//
// Only the taps that were given take part: a zero in place of another would make NaN of an infinity, and feed a NaN back.
DEVICE Out iir_filter(In input, State *state, const Tap *taps) {
  const Tap *forward = taps, *back = taps + ORDER + 1;
  State x = typed2(cast, State, In)(input), y = state[0];
  if (FORWARD_TAPS > 0) y = typed2(mac, State, Tap)(y, x, forward[0]);
  UNROLL for (int k = 1; k <= ORDER; k++) {
    State sum = k < ORDER ? state[k] : typed(zero, State)();
    if (k < FORWARD_TAPS) sum = typed2(mac, State, Tap)(sum, x, forward[k]);
    if (k < BACK_TAPS) sum = typed2(mac, State, Tap)(sum, y, back[k]);
    state[k - 1] = sum;
  }
  return typed2(cast, Out, State)(y);
}
