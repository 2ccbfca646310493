// The transposed direct form II. Its state holds the past inputs too, so a chunk that starts from zero is a true
// response of the filter, and stays as small as its output.
DEVICE Out iir_filter(In input, State *state, const Tap *taps) {
  const Tap *forward = taps, *back = taps + ORDER + 1;
  State x = typed2(cast, State, In)(input), y = typed2(mac, State, Tap)(state[0], x, forward[0]);
  UNROLL for (int k = 1; k <= ORDER; k++) {
    State rest = k < ORDER ? state[k] : typed(zero, State)();
    state[k - 1] = typed2(mac, State, Tap)(typed2(mac, State, Tap)(rest, x, forward[k]), y, back[k]);
  }
  return typed2(cast, Out, State)(y);
}
