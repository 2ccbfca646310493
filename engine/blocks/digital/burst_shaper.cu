// Computes those of the group's outputs that lie from `at` up to `end`, and moves `at` there.
#define UP_TO(end, y)                                                     \
  {                                                                       \
    const int lo = MAX(at, packet->lo), hi = MIN(end, packet->hi);        \
    INDEPENDENT for (int i = lo + lane; i < hi; i += LANES) PUT(i, y);    \
    at = MAX(at, end);                                                    \
  }

// Gives a piece of a burst. Its details are the outputs before its first input, that input's place in its packet, the
// packet's length, and how many items at each end of that are ramped. `ramps` has `ramp` taps up, and then as many down.
DEVICE void burst_shaper(PACKET, GLOBAL const In *ramps, i64 ramp, i64 phasing) {
  const int before = (int)DETAILS[0], end = before + packet->length, added = (int)phasing;
  // The packet would begin at output `start`, and its last ramp at output `fall`.
  const i64 start = before - DETAILS[1], fall = start + DETAILS[2] - DETAILS[3];
  const int risen = (int)MIN(start + DETAILS[3], (i64)end), steady = (int)MIN(fall, (i64)end);
  int at = 0;
  UP_TO(before - added, typed(zero, Out)())
  UP_TO(before, ramps[i - before + added])
  UP_TO(risen, typed(mul, In)(GET(i - before), ramps[i - start]))
  UP_TO(steady, GET(i - before))
  UP_TO(end, typed(mul, In)(GET(i - before), ramps[ramp + i - fall]))
  UP_TO(end + added, ramps[ramp + i - end])
  UP_TO(packet->count, typed(zero, Out)())
}
