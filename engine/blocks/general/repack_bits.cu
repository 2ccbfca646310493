// Joins the WORDS inputs of K bits that can hold some of an output's L bits, and cuts those out. Zeros follow the packet.
DEVICE void repack_bits(PACKET) {
  EACH_OUTPUT(i) {
    const u32 first = (u32)i * L, skipped = first % K;
    u32 joined = 0;
    UNROLL for (int j = 0; j < WORDS; j++) {
      const int at = (int)(first / K) + j;
      const u32 word = GET(MIN(at, packet->length - 1)) & (at < packet->length ? (1u << K) - 1 : 0);
      joined = MSB_FIRST ? joined << K | word : joined | word << j * K;
    }
    PUT(i, (u8)(joined >> (MSB_FIRST ? WORDS * K - skipped - L : skipped) & ((1u << L) - 1)));
  }
}
