// Interpolates the symbols between two estimates of the clock. The details are the first one's place and the step to the next,
// in samples with 32 bits of fraction.
DEVICE void feedforward_symbol_sync(PACKET, GLOBAL const f32 *filters) {
  const i64 start = DETAILS[0], step = DETAILS[1];
  EACH_OUTPUT(i) {
    const i64 place = start + i * step;
    const int oldest = (int)(place >> 32), fraction = (int)((u32)place >> 8), each = (1 << 24) / FILTERS;
    const f32 beyond = (f32)(fraction % each) / each;
    cf32 sum = zero_cf32();
    UNROLL for (int k = 0; k < TAPS; k++) {
      const int tap = k * (FILTERS + 1) + fraction / each;
      sum = mac_cf32_f32(sum, GET(oldest + k), filters[tap] + (filters[tap + 1] - filters[tap]) * beyond);
    }
    PUT(i, sum);
  }
}

// kernel: measure_clock
// A signal's power has a line at its symbol rate, which peaks at each symbol (Oerder and Meyr). Near 2 samples a symbol, the
// line's mirror image would alias onto it. So one factor of the power is filtered, to keep only the lower edge of the band.

typedef struct {
  cf32 line;
  f32 energy;
} Strand;

// Sums every STRANDS-th sample of a part, from `first` on. `nominal` is the symbols in one sample.
DEVICE Strand sum_strand(PACKET, int first, Angle nominal) {
  const cf32 tap = cscale(cis(nominal / 2), 0.5f), advance = cconj(cis(nominal * STRANDS));
  cf32 clock = cconj(cis(nominal * (Angle)first));
  Strand sum = {zero_cf32(), 0};
  for (int n = first; n < MIN(first + PART, packet->length - 2); n += STRANDS) {
    const cf32 now = GET(n + 1), edge = mac_cf32_cf32(mac_cf32_cf32(now, GET(n), cconj(tap)), GET(n + 2), tap);
    sum.line = mac_cf32_cf32(sum.line, cmul(now, cconj(edge)), clock), sum.energy += cnorm(now);
    clock = cmul(clock, advance);
  }
  return sum;
}

// A part's line, as a share of its energy. So a burst or a spike outweighs no other part, and one that is not finite counts for nothing.
DEVICE cf32 line_of_part(LOCAL const Strand *strands) {
  cf32 line = zero_cf32();
  f32 energy = 0;
  for (int i = 0; i < STRANDS; i++) line = add_cf32(line, strands[i].line), energy += strands[i].energy;
  const cf32 share = cscale(line, 1 / energy);
  return cnorm(share) <= 4 ? share : zero_cf32();
}

// The line in the middle of the window, if it turns by `drift` in each part.
DEVICE cf32 line_at(LOCAL const cf32 *parts, f32 drift) {
  const cf32 back = cis_turns(-drift);
  cf32 sum = zero_cf32();
  for (int part = PARTS - 1; part >= 0; part--) sum = mac_cf32_cf32(parts[part], sum, back);
  return cmul(sum, cis_turns(drift * 0.5f * (PARTS - 1)));
}

DEVICE f32 drift_of(f32 trial) { return (trial - TRIALS / 2) * (0.75f / TRIALS); }

// Gives the line and its drift, for the window that lies between the packet's first and last samples.
DEVICE void measure_clock(PACKET, i64 nominal) {
  LOCAL Strand *strands = WORKSPACE(Strand);
  LOCAL cf32 *parts = (LOCAL cf32 *)(strands + PARTS * STRANDS);
  LOCAL f32 *strengths = (LOCAL f32 *)(parts + PARTS);
  EACH(i, PARTS * STRANDS) strands[i] = sum_strand(s, checked, packet, i / STRANDS * PART + i % STRANDS, (Angle)nominal);
  BARRIER;
  EACH(part, PARTS) parts[part] = line_of_part(strands + part * STRANDS);
  BARRIER;
  EACH(trial, TRIALS) strengths[trial] = sqrtf(cnorm(line_at(parts, drift_of(trial))));
  const int best = 1 + place_of_largest(packet, strengths + 1, TRIALS - 2);
  EACH(i, 3) {
    const f32 drift = drift_of(best + parabolic_peak(strengths[best - 1], strengths[best], strengths[best + 1]));
    const cf32 line = line_at(parts, drift);
    PUT(i, i == 0 ? line.re : i == 1 ? line.im : drift);
  }
}
