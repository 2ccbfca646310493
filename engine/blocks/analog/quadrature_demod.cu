DEVICE f32 quadrature_demod(cf32 before, cf32 now, f32 gain) {
  cf32 turn = cmul(now, cconj(before));
  // Stock gives 0 for a zero product; atan2 gives ±π when the real part is -0.
  bool silent = (turn.re == 0) & (turn.im == 0);
  return gain * (silent ? 0 : carg32(turn));
}
