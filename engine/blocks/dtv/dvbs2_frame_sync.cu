// Copies a frame, and undoes the scrambling of all but its header. The frame may lack its last symbols.
DEVICE void dvbs2_frame_sync(PACKET, GLOBAL const u8 *quarter_turns) {
  EACH_OUTPUT(i) {
    const cf32 x = finite_or_zero(GET(MIN(i, packet->length - 1)));
    const int turn = quarter_turns[i];
    const cf32 y = cf(turn & 1 ? x.im : x.re, turn & 1 ? -x.re : x.im);
    PUT(i, cscale(y, i >= packet->length ? 0 : turn & 2 ? -1 : 1));
  }
}

// kernel: finite_or_zero
DEVICE cf32 finite_or_zero(cf32 x) {
  const bool finite = cnorm(x) <= LARGEST_FLOAT;
  return cf(finite ? x.re : 0, finite ? x.im : 0);
}

// kernel: find_header
// A header is π/2-BPSK: symbol k is ±1, turned by a quarter if k is odd. `signs` has that of each of the CODES headers, symbol
// by symbol. `ours` is the code without pilots, and the next one has them.
#define SIGN(code, k) signs[(k) * CODES + (code)]

// Returns the place in the packet that is most like one of our two headers. It compares only the steps from each symbol to the
// next, which a carrier's offset hardly changes. Pilots invert every step after the first symbol of the code.
// The likeness is a coefficient of correlation, so that neither a burst nor the edge of one outweighs a header beside it.
DEVICE int likeliest_place(PACKET, GLOBAL const f32 *signs, int ours) {
  const int places = packet->length - HEADER + 1;
  LOCAL f32 *steps = WORKSPACE(f32), *common = steps + PLACES + HEADER, *rest = common + PLACES;
  EACH(n, packet->length - 1) {
    // With the root, a step's square overflows no sooner than a symbol's power.
    const f32 step = cmul(finite_or_zero(GET(n + 1)), cconj(finite_or_zero(GET(n)))).im;
    steps[n] = sqrtf(fabsf(step)) * (step < 0 ? -1 : 1);
  }
  BARRIER;
  EACH(n, places) common[n] = rest[n] = 0;
  for (int k = 0; k < HEADER - 1; k++) {
    LOCAL f32 *sums = k < SOF ? common : rest;
    const f32 sign = SIGN(ours, k) * SIGN(ours, k + 1) * (k % 2 ? -1 : 1);
    EACH(n, places) sums[n] += steps[n + k] * sign;
  }
  LOCAL f32 *energies = rest;
  EACH(n, places) common[n] += fabsf(rest[n]), energies[n] = 0;
  for (int k = 0; k < HEADER - 1; k++) EACH(n, places) energies[n] += steps[n + k] * steps[n + k];
  EACH(n, places) common[n] = MAX(common[n] / sqrtf(energies[n]), 0);
  return place_of_largest(packet, common, places);
}

DEVICE f32 frequency_of(f32 bin) { return (bin - BINS / 2) * BIN_WIDTH; }

// The power of a header's correlation with one code, at a frequency.
DEVICE f32 match_at(LOCAL const cf32 *header, GLOBAL const f32 *signs, int code, f32 frequency) {
  const cf32 back = cis_turns(-frequency);
  cf32 sum = zero_cf32();
  for (int k = HEADER - 1; k >= 0; k--) sum = mac_cf32_cf32(cscale(header[k], SIGN(code, k)), sum, back);
  return cnorm(sum);
}

// Gives the likeliest place, the code and the frequency that match best there, and their score. That is the power of the
// correlation over that of one symbol: 1 on average for noise, and HEADER for a clean header. Our codes get a BONUS.
DEVICE void find_header(PACKET, GLOBAL const f32 *signs, int ours) {
  const int place = likeliest_place(s, checked, packet, signs, ours);
  LOCAL cf32 *header = WORKSPACE(cf32), *turned = header + HEADER;
  LOCAL f32 *scores = (LOCAL f32 *)(turned + BINS * HEADER);
  f32 own_energy = 0;
  for (int k = lane; k < HEADER; k += LANES) {
    const cf32 x = finite_or_zero(GET(place + k));
    header[k] = k % 2 ? cf(x.im, -x.re) : x, own_energy += cnorm(x);
  }
  const f32 energy = sum_of_lanes(packet, own_energy), scale = energy > 0 ? 1 / sqrtf(energy) : 0;
  EACH(i, BINS * HEADER) turned[i] = cmul(header[i % HEADER], cscale(cis_turns(-frequency_of(i / HEADER) * (i % HEADER)), scale));
  BARRIER;
  for (int bin = 0; bin < BINS; bin++) {
    f32 re[CEIL_DIV(CODES, LANES)] = {0}, im[CEIL_DIV(CODES, LANES)] = {0};
    for (int k = 0; k < HEADER; k++) {
      const cf32 x = turned[bin * HEADER + k];
      GLOBAL const f32 *row = &SIGN(0, k);
      OWN(j, code, CODES) re[j] += x.re * row[code], im[j] += x.im * row[code];
    }
    OWN(j, code, CODES) scores[bin * CODES + code] = re[j] * re[j] + im[j] * im[j] + ((int)code / 2 == ours / 2 ? BONUS : 0);
  }
  const int best = place_of_largest(packet, scores, BINS * CODES), code = best % CODES;
  LOCAL f32 *fine = (LOCAL f32 *)turned;
  EACH(i, FINE_BINS) fine[i] = match_at(header, signs, code, frequency_of(best / CODES - 1 + i * 2.0f / FINE_BINS));
  const f32 frequency = frequency_of(best / CODES - 1 + place_of_largest(packet, fine, FINE_BINS) * 2.0f / FINE_BINS);
  EACH(i, 4) PUT(i, i == 0 ? place : i == 1 ? code : i == 2 ? frequency : scores[best]);
}
