// Each carrier has a tap of its own, so a lane takes whole carriers through a frame, symbol by symbol.
#define PER_LANE CEIL_DIV(SIZE, LANES)
#define EACH_CARRIER(j, k) for (int j = 0, k = lane; j < PER_LANE && k < SIZE; j++, k += LANES)

// A frame's details: its carrier offset, the turn that this gives each prefix, whether it has taps of its own, and those.
#define OFFSET DETAILS[0]
#define TURN ((Angle)DETAILS[1])
#define HAS_TAPS DETAILS[2]
#define TAPS ((GLOBAL const cf32 *)(DETAILS + 3))

// What a carrier holds. `roles` and `pilots` have a row for each set of pilot carriers.
#define UNUSED 0
#define PILOT 2

DEVICE cf32 quotient(cf32 a, cf32 b) { return cscale(cmul(a, cconj(b)), 1 / cnorm(b)); }

// The state starts as zeros, and the taps as ones. This turns either into the other.
DEVICE cf32 stored(cf32 z) {
  union { f32 value; u32 bits; } re = {z.re}, one = {1};
  re.bits ^= one.bits;
  return cf(re.value, z.im);
}

DEVICE void equalize_frame(PACKET, cf32 *taps, GLOBAL const u8 *roles, GLOBAL const cf32 *pilots, GLOBAL const f32 *slicer, f32 alpha) {
  const int symbols = packet->length / SIZE;
  const i64 offset = OFFSET;
  for (int symbol = 0; symbol < symbols; symbol++) {
    const cf32 unturn = cconj(cis(TURN * (Angle)(symbol + 1)));
    const int row = (symbol + SKIPPED) % PILOT_SETS * SIZE;
    EACH_CARRIER(j, k) {
      const i64 at = symbol * SIZE + k + offset;
      const cf32 x = at >= 0 && at < packet->length ? cmul(GET(at), unturn) : cf(0, 0);
      const int role = roles[row + k];
      cf32 y = x;
      if (role != UNUSED) {
        y = role == PILOT ? pilots[row + k] : quotient(x, taps[j]);
#if DECIDES
        const cf32 sent = role == PILOT ? y : decided_point(slicer, y);
        taps[j] = add_cf32(cscale(taps[j], alpha), quotient(cscale(x, 1 - alpha), sent));
        y = SOFT ? y : sent;
#else
        if (role == PILOT) taps[j] = quotient(x, y);
#endif
      }
      if (!GIVES_TAPS) PUT(symbol * SIZE + k, y);
    }
  }
  // What follows the frame has not been turned back, so the taps turn on.
  const cf32 turn = cis(TURN * (Angle)symbols);
  EACH_CARRIER(j, k) {
    taps[j] = cmul(taps[j], turn);
    if (GIVES_TAPS) PUT(k, taps[j]);
  }
}

// A frame without taps goes on from those that the last one left, and so falls to the same group.
DEVICE void ofdm_frame_equalizer(INPUTS, const Packet *first, GLOBAL const u8 *roles, GLOBAL const cf32 *pilots, GLOBAL const f32 *slicer, f32 alpha) {
  Packet frame = *first;
  const Packet *packet = &frame;
  if (frame.index > 0 && !HAS_TAPS) return;
  cf32 taps[PER_LANE];
  EACH_CARRIER(j, k) taps[j] = HAS_TAPS ? TAPS[k] : stored(AT(const cf32, s->job.state_in)[k]);
  do {
    equalize_frame(s, checked, packet, taps, roles, pilots, slicer, alpha);
    if (frame.index + 1 == PARAMS.packet_count) {
      EACH_CARRIER(j, k) AT(cf32, s->job.state_out)[k] = stored(taps[j]);
      return;
    }
    frame = packet_at(s, frame.index + 1, 0, frame.shared);
  } while (!HAS_TAPS);
}
