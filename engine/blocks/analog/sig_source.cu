#define CONSTANT 0
#define SINE 1
#define COSINE 2
#define SQUARE 3
#define TRIANGLE 4

// The square, triangle and sawtooth waves, from 0 to 1.
DEVICE f32 ramp(Angle phase, int waveform) {
  f32 t = turns(phase);
  return waveform == SQUARE ? (t < 0 ? 1 : 0) : waveform == TRIANGLE ? 1 - 2 * fabsf(t) : t + 0.5f;
}

#if PARTS == 2

DEVICE cf32 sig_source(Angle phase, int waveform, f32 ampl, cf32 offset) {
  cf32 unit = waveform == CONSTANT ? cf(1, 0)
              : waveform <= COSINE ? cis(phase)
                                   : cf(ramp(phase, waveform), ramp(phase - QUARTER_TURN, waveform));
  return add_cf32(cscale(unit, ampl), offset);
}

#else

// As in stock, an integer triangle or sawtooth is truncated after the offset is added, and the others before.
DEVICE Out sig_source(Angle phase, int waveform, Real ampl, Out offset) {
  cf32 z = cis(phase);
  Real y = ampl * (waveform == CONSTANT ? 1 : waveform == SINE ? z.im : waveform == COSINE ? z.re : ramp(phase, waveform));
  return waveform >= TRIANGLE ? (Out)(y + offset) : typed(add, Out)((Out)y, offset);
}

#endif
