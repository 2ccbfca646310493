// The packet's detail is eight bytes, the first of them highest. They are added modulo 2 to the fixed ones from `at` on.
DEVICE void protocol_formatter(PACKET, GLOBAL const u8 *fixed, i64 at) {
  const u64 fields = (u64)DETAILS[0];
  EACH_OUTPUT(i) PUT(i, (u8)(fixed[i] ^ (i >= at && i < at + 8 ? fields >> (56 - 8 * (i - at)) : 0)));
}
