DEVICE In one_pole(In x, State *state, const Tap *taps) {
  State scaled = typed2(mac, State, Tap)(typed(zero, State)(), typed2(cast, State, In)(x), taps[0]);
  *state = typed2(mac, State, Tap)(scaled, *state, taps[1]);
  return typed2(cast, In, State)(*state);
}
