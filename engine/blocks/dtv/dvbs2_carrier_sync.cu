// Takes the carrier off a frame's data. The details are the count of its blocks of pilots, its frequency and its gain.
// What is left of the phase is measured at knots, one in the header and one for each PERIOD after it, and interpolated.
#define FIRST_KNOT (HEADER - BLOCK / 2)

// The phase at a knot without pilots, in turns of the harmonic: a triangular window over the blocks around it.
DEVICE f32 blind_phase(LOCAL const cf32 *harmonics, int knot, int reach) {
  const int middle = knot * (PERIOD / BLOCK);
  cf32 sum = zero_cf32();
  for (int b = MAX(middle - reach, 0); b < MIN(middle + reach, CEIL_DIV(DATA, BLOCK)); b++) {
    sum = mac_cf32_f32(sum, harmonics[b], reach - fabsf(b + 1.0f - middle));
  }
  return carg_or_zero(sum) / (2 * PI);
}

DEVICE void dvbs2_carrier_sync(PACKET, GLOBAL const cf32 *headers, GLOBAL const f32 *weights, int reach) {
  const int pilots = (int)DETAILS[0], knots = pilots > 0 ? pilots + 1 : DATA / PERIOD + 1;
  const f32 frequency = REAL_DETAIL(1), gain = REAL_DETAIL(2);
  LOCAL cf32 *harmonics = WORKSPACE(cf32), *known = harmonics + BINS;
  LOCAL f32 *phases = (LOCAL f32 *)(known + MOST_KNOWN);
  EACH(i, SEGMENTS + pilots) known[i] = known_part(s, checked, packet, headers, i, frequency, gain).sum;
  EACH(b, pilots > 0 ? 0 : CEIL_DIV(DATA, BLOCK)) harmonics[b] = harmonic_of(s, checked, packet, weights, b, frequency, gain);
  BARRIER;
  EACH(k, knots) phases[k] = pilots == 0 ? blind_phase(harmonics, k, reach) : k > 0 ? carg_or_zero(known[SEGMENTS + k - 1]) / (2 * PI) : 0;
  BARRIER;
  EACH(once, 1) {
    cf32 header = zero_cf32();
    for (int i = 0; i < SEGMENTS; i++) header = add_cf32(header, known[i]);
    // Each knot takes the phase that is nearest to the last, of those that it cannot tell apart.
    const f32 fold = pilots > 0 ? 1 : ORDER;
    f32 phase = carg_or_zero(header) / (2 * PI);
    for (int k = 0; k < knots; k++) {
      const f32 step = k == 0 && pilots > 0 ? 0 : phases[k] - fold * phase;
      phases[k] = phase += (step - rintf(step)) / fold;
    }
    phases[knots] = phase;
  }
  BARRIER;
  EACH_OUTPUT(i) {
    const int n = HEADER + i + (pilots > 0 ? i / (PERIOD - BLOCK) * BLOCK : 0), k = MIN((n - FIRST_KNOT) / PERIOD, knots - 1);
    const f32 phase = phases[k] + (phases[k + 1] - phases[k]) * ((n - FIRST_KNOT - k * PERIOD) * (1.0f / PERIOD));
    PUT(i, cmul(GET(n), cscale(cis_turns(-frequency * n - phase), gain)));
  }
}

// kernel: carrier_sums
// After its HEADER, a frame is blocks of BLOCK symbols. If it has pilots, they are the last block of each PERIOD.
// The header is summed in SEGMENTS, which are short enough for any frequency that is tried.
#define SEGMENT (HEADER / SEGMENTS)

typedef struct {
  cf32 sum;
  // The energy that the sum does not account for.
  f32 noise;
} Known;

// Correlates a segment of the header, or after those a block of pilots, with what was sent.
DEVICE Known known_part(PACKET, GLOBAL const cf32 *headers, int part, f32 frequency, f32 gain) {
  const bool in_header = part < SEGMENTS;
  const int first = in_header ? part * SEGMENT : HEADER + (part - SEGMENTS + 1) * PERIOD - BLOCK, count = in_header ? SEGMENT : BLOCK;
  Known known = {zero_cf32(), 0};
  for (int n = first; n < first + count; n++) {
    const cf32 x = cscale(GET(n), gain), sent = in_header ? headers[(DETAILS[0] > 0) * HEADER + n] : cf(0.70710678f, 0.70710678f);
    known.sum = mac_cf32_cf32(known.sum, x, cconj(cmul(sent, cis_turns(frequency * n))));
    known.noise += cnorm(x);
  }
  known.noise -= cnorm(known.sum) / count;
  return known;
}

// Sums a block's symbols with ORDER times their phases, which takes the data off them. Each is weighted by its radius.
DEVICE cf32 harmonic_of(PACKET, GLOBAL const f32 *weights, int block, f32 frequency, f32 gain) {
  const int first = HEADER + block * BLOCK;
  const cf32 advance = cis_turns(-frequency);
  cf32 carrier = cscale(cis_turns(-frequency * first), gain), sum = zero_cf32();
  for (int n = first; n < MIN(first + BLOCK, packet->length); n++, carrier = cmul(carrier, advance)) {
    const cf32 x = cmul(GET(n), carrier);
    const f32 power = cnorm(x) + SMALLEST_NORMAL, ring = sqrtf(power) * RINGS_IN_ONE;
    const cf32 second = cscale(cmul(x, x), divide_nearly(1, power)), fourth = cmul(second, second), eighth = cmul(fourth, fourth);
    const cf32 harmonic = ORDER == 4 ? fourth : ORDER == 8 ? eighth : cmul(eighth, ORDER == 12 ? fourth : eighth);
    sum = mac_cf32_f32(sum, harmonic, weights[ring < WEIGHTS - 1 ? (int)ring : WEIGHTS - 1]);
  }
  return sum;
}

// kernel: measure_carrier
DEVICE int bit_reversed(int i) {
  int reversed = 0;
  for (int bit = 1; bit < BINS; bit *= 2, i /= 2) reversed = 2 * reversed + i % 2;
  return reversed;
}

// Transforms BINS numbers, which lie in bit-reversed order.
DEVICE void transform(LOCAL cf32 *x) {
  for (int gap = 1; gap < BINS; gap *= 2) {
    BARRIER;
    EACH(i, BINS / 2) {
      const int k = i & (gap - 1), low = 2 * i - k;
      const cf32 even = x[low], odd = cmul(x[low + gap], cis_turns(k * (-0.5f / gap)));
      x[low] = add_cf32(even, odd), x[low + gap] = sub_cf32(even, odd);
    }
  }
  BARRIER;
}

DEVICE f32 offset_of(f32 bin) { return (bin - BINS / 2) * (1.0f / (BINS * BLOCK * ORDER)); }

// The size of the correlation with all known symbols, at an offset from the frequency at which their parts were summed.
DEVICE f32 known_at(LOCAL const cf32 *known, int pilots, f32 offset) {
  const cf32 by_segment = cis_turns(-offset * SEGMENT), by_period = cis_turns(-offset * PERIOD);
  cf32 header = zero_cf32(), rest = zero_cf32();
  for (int i = SEGMENTS - 1; i >= 0; i--) header = mac_cf32_cf32(known[i], header, by_segment);
  for (int i = pilots - 1; i >= 0; i--) rest = mac_cf32_cf32(known[SEGMENTS + i], rest, by_period);
  return sqrtf(cnorm(mac_cf32_cf32(header, rest, cis_turns(-offset * (HEADER + PERIOD - (BLOCK + SEGMENT) / 2)))));
}

// The details are the count of a frame's blocks of pilots, and a rough frequency. Gives the frame's power and the share of noise
// in that. Then, for each of CELLS around the frequency, it gives the likeliest offset and its log-likelihood. Pilots alone would
// peak again at every 1/PERIOD, and the harmonic of the data says which of those peaks is true. Both are weighted for the
// N0/Es that is usual in the mode.
DEVICE void measure_carrier(PACKET, GLOBAL const cf32 *headers, GLOBAL const f32 *weights, f32 usual_noise) {
  const int pilots = (int)DETAILS[0], blocks = CEIL_DIV(packet->length - HEADER, BLOCK);
  const f32 frequency = REAL_DETAIL(1);
  LOCAL cf32 *spectrum = WORKSPACE(cf32), *known = spectrum + BINS;
  LOCAL f32 *scores = (LOCAL f32 *)(known + MOST_KNOWN);

  f32 energy = 0, noise = 0;
  for (int n = lane; n < packet->length; n += LANES) energy += cnorm(GET(n));
  const f32 power = sum_of_lanes(packet, energy) / packet->length, gain = power > 0 ? sqrtf((1 + usual_noise) / power) : 0;
  for (int i = lane; i < SEGMENTS + pilots; i += LANES) {
    const Known part = known_part(s, checked, packet, headers, i, frequency, gain);
    known[i] = part.sum, noise += part.noise;
  }
  noise = sum_of_lanes(packet, noise) / ((HEADER - SEGMENTS + pilots * (BLOCK - 1)) * (1 + usual_noise));

  EACH(b, BINS) {
    const bool has_data = b < blocks && (pilots == 0 || (b + 1) % (PERIOD / BLOCK) != 0);
    spectrum[bit_reversed(b)] = has_data ? harmonic_of(s, checked, packet, weights, b, frequency, gain) : zero_cf32();
  }
  transform(spectrum);
  EACH(bin, BINS) scores[bin] = sqrtf(cnorm(spectrum[bin ^ BINS / 2])) + 2 / usual_noise * known_at(known, pilots, offset_of(bin));
  BARRIER;
  EACH(cell, CELLS) {
    int best = cell * (BINS / CELLS);
    for (int bin = best + 1; bin < (cell + 1) * (BINS / CELLS); bin++) best = scores[bin] > scores[best] ? bin : best;
    PUT(2 + 2 * cell, offset_of(best + parabolic_peak(scores[MAX(best - 1, 0)], scores[best], scores[MIN(best + 1, BINS - 1)])));
    PUT(3 + 2 * cell, scores[best]);
  }
  EACH(i, 2) PUT(i, i == 0 ? power : noise);
}
