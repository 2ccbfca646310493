// The engine turns a chunk as if its output were x · exp(−j · phase). This loop's phase has the other sign, so a row starts
// with the conjugate of the symbol.
DEVICE void constellation_receiver(State *state, In x, Out *y, Control loop, GLOBAL const f32 *slicer) {
  const cf32 z = cmul(x, phasor(state->phase));
  y[0] = cconj(z);
  const f32 error = carg_or_zero(cmul(decided_point(slicer, z), y[0]));
  advance(state, loop, error);
#if WIDTH > 1
  y[1] = cf(error, state->phase), y[2] = cf(state->freq, 0);
#endif
}

// kernel: received_symbol
DEVICE u8 received_symbol(cf32 conjugate, GLOBAL const f32 *slicer) {
  const cf32 z = cconj(conjugate);
  return (u8)slice(slicer, &z, 1);
}
