// `sources` has where each item of a round lies among that round's symbols. The packet's details are how far into a round it
// starts, in items and in bins, and then its carrier offset.
DEVICE void ofdm_serializer(PACKET, GLOBAL const i32 *sources) {
  const u32 skipped = (u32)DETAILS[0];
  const i64 shift = DETAILS[2] - DETAILS[1];
  EACH_OUTPUT(i) {
    const i64 at = (i64)((skipped + i) / ROUND) * (SETS * SIZE) + sources[(skipped + i) % ROUND] + shift;
    PUT(i, at >= 0 && at < packet->length ? GET(at) : cf(0, 0));
  }
}
