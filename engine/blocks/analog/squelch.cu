#define MUTED 0
#define RISING 1
#define OPENED 2
#define OPEN 3
#define FALLING 4

// Outputs the envelope, which is negative for a dropped item, and the event bits of this sample.
DEVICE void squelch(State *state, In level, Out *y, f32 threshold, f32 ramp, bool gate) {
  bool quiet = level < threshold;
#ifdef ON_CPU
  // Nearly every sample leaves the state alone, and then the next step need not wait for this one.
  if (__builtin_expect(quiet ? state->mode == MUTED && (state->dropping > 0) == gate : state->mode == OPEN, 1)) {
    y[0] = gate && quiet ? -1 : !quiet, y[1] = 0;
    return;
  }
#endif
  int mode = (int)state->mode, events = mode == OPENED ? BEGINS : 0;
  f32 ramped = state->ramped;
  if (mode == MUTED) mode = quiet ? MUTED : ramp > 0 ? RISING : OPENED;
  else if (mode == RISING) mode = ++ramped < ramp ? RISING : OPENED;
  else if (mode == FALLING) mode = --ramped > 0 ? FALLING : MUTED;
  else mode = !quiet ? OPEN : ramp > 0 ? FALLING : MUTED, ramped = ramp;

  bool dropping = gate && mode == MUTED;
  events += (mode == MUTED && state->mode != MUTED ? ENDS : 0) + (dropping != (state->dropping != 0) ? FLIPS : 0);
  f32 envelope = mode != MUTED;
  if ((mode == RISING || mode == FALLING) && ramped < ramp) envelope = 0.5f - cosf(PI * ramped / ramp) / 2;
  y[0] = dropping ? -1 : envelope, y[1] = events;
  state->mode = mode, state->ramped = mode == RISING || mode == FALLING ? ramped : 0;
  state->dropping = dropping, state->unmuted = mode != MUTED && mode != FALLING;
}

// kernel: enveloped. An envelope of 0 gives 0, even for a NaN.
DEVICE Out enveloped(In x, f32 envelope) {
  return envelope > 0 ? typed2(mac, In, f32)(typed(zero, In)(), x, envelope) : typed(zero, In)();
}

// kernel: passes
DEVICE u8 passes(f32 envelope) { return envelope >= 0; }

// kernel: simple_squelch
DEVICE cf32 simple_squelch(cf32 x, f32 power, f32 threshold) {
  bool open = power >= threshold;
  return cf(open ? x.re : 0, open ? x.im : 0);
}
